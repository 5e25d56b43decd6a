import java.awt.event.FocusAdapter;
import java.awt.event.FocusEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import javax.swing.JFrame;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;

/** A Swing text area that keeps its text in the file "note.txt", from when it has the focus. */
public class Field {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JTextArea area = new JTextArea(20, 60);
            area.addCaretListener(event -> save(area.getText()));
            area.addFocusListener(new FocusAdapter() {
                @Override
                public void focusGained(FocusEvent event) {
                    save(area.getText());
                }
            });
            JFrame frame = new JFrame("Field");
            frame.add(area);
            frame.pack();
            frame.setVisible(true);
        });
    }

    static void save(String text) {
        try {
            Path draft = Files.writeString(Path.of("draft"), text);
            Files.move(draft, Path.of("note.txt"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
