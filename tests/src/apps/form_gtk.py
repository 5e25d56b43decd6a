# mypy: ignore-errors
"""The rig's form in GTK 3. See form.rs."""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

plan = {}
answers = []


def ask():
    dialog = Gtk.MessageDialog(
        transient_for=window,
        modal=True,
        title="Delete all?",
        buttons=Gtk.ButtonsType.YES_NO,
    )
    dialog.set_default_response(Gtk.ResponseType.YES)
    answer = dialog.run()
    dialog.destroy()
    answers.append(
        "dismissed" if answer == Gtk.ResponseType.DELETE_EVENT else "answered"
    )


def offer():
    menu.popup_at_widget(area, 1, 1, None)


def changed(buffer):
    if plan and buffer.get_char_count() >= plan["after"]:
        GLib.timeout_add(plan["delay"], offer if plan["menu"] else ask)
        plan.clear()


def obey(*_):
    order = json.loads(sys.stdin.readline())
    if order:
        area.get_buffer().set_text("")
        answers.clear()
        plan.update(order)
        changed(area.get_buffer())
    state = {
        "text": area.get_buffer().props.text,
        "fruit": fruit.get_text(),
        "colour": colour.get_active_text(),
        "answers": answers,
    }
    print(json.dumps(state), flush=True)
    return True


area = Gtk.TextView()
area.get_buffer().connect("changed", changed)
scroller = Gtk.ScrolledWindow(child=area)
fruits = Gtk.ListStore(str)
fruits.append(["apple pie"])
fruits.append(["apricot"])
fruit = Gtk.Entry(completion=Gtk.EntryCompletion(model=fruits))
fruit.get_completion().set_text_column(0)
colour = Gtk.ComboBoxText()
colour.append_text("Red")
colour.append_text("Blue")
colour.set_active(0)
item = Gtk.MenuItem.new_with_mnemonic("D_elete")
item.connect("activate", lambda _: answers.append("answered"))
menu = Gtk.Menu()
menu.append(item)
menu.show_all()
menu.connect("cancel", lambda _: answers.append("dismissed"))
rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, homogeneous=True)
for row in scroller, fruit, colour:
    rows.add(row)
window = Gtk.Window(title="Form", child=rows)
window.fullscreen()
window.show_all()
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN, obey)
Gtk.main()
