# mypy: ignore-errors
"""The rig's form in Qt 5. See form.rs."""

import json
import sys

from PyQt5 import QtCore, QtWidgets
from PyQt5.QtWidgets import QMessageBox, QSizePolicy

plan = {}
answers = []


def ask():
    buttons = QMessageBox.Yes | QMessageBox.No | QMessageBox.Cancel
    answer = QMessageBox.question(
        window, "Delete all?", "Really?", buttons, QMessageBox.Yes
    )
    answers.append("dismissed" if answer == QMessageBox.Cancel else "answered")


def changed():
    if plan and len(area.toPlainText()) >= plan["after"]:
        QtCore.QTimer.singleShot(plan["delay"], ask)
        plan.clear()


def obey():
    order = json.loads(sys.stdin.readline())
    if order:
        area.clear()
        answers.clear()
        plan.update(order)
        changed()
    state = {
        "text": area.toPlainText(),
        "fruit": fruit.text(),
        "colour": colour.currentText(),
        "answers": answers,
    }
    print(json.dumps(state), flush=True)


application = QtWidgets.QApplication([])
area = QtWidgets.QPlainTextEdit()
area.textChanged.connect(changed)
fruit = QtWidgets.QLineEdit()
fruit.setCompleter(QtWidgets.QCompleter(["apple pie", "apricot"], fruit))
colour = QtWidgets.QComboBox()
colour.addItems(["Red", "Blue"])
window = QtWidgets.QWidget(windowTitle="Form")
rows = QtWidgets.QVBoxLayout(window)
for row in area, fruit, colour:
    row.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
    rows.addWidget(row, 1)
window.showFullScreen()
orders = QtCore.QSocketNotifier(0, QtCore.QSocketNotifier.Read)
orders.activated.connect(obey)
application.exec()
