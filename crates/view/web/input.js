// The person's mouse and keyboard, caught by an invisible text area over the screen.
//
// Characters travel as text, so the person's own layout, dead keys and input method decide them.
// Other keys are tapped, and the browser repeats them. Only modifiers and a button stay down.

const IS_MAC = navigator.userAgent.includes("Mac");
/** One more than the server takes, so that it refuses a longer paste whole. */
const LONGEST_PASTE = 100_001;
const PIXELS_A_NOTCH = 60;

/** Keys whose name in the DOM is not their name on the desktop. @type {Record<string, string>} */
const KEY_NAMES = {
  " ": "space",
  ArrowDown: "Down",
  ArrowLeft: "Left",
  ArrowRight: "Right",
  ArrowUp: "Up",
  Backspace: "BackSpace",
  ContextMenu: "Menu",
  Enter: "Return",
  PageDown: "Page_Down",
  PageUp: "Page_Up",
};

/** @param {KeyboardEvent | MouseEvent} event */
function modifiersOf(event) {
  // Windows reports AltGr as Ctrl and Alt; on a Mac, Command does what Ctrl does elsewhere.
  const level3 = !IS_MAC && event.getModifierState("AltGraph");
  const held = {
    ctrl: (event.ctrlKey && !level3) || (IS_MAC && event.metaKey),
    alt: event.altKey && !level3,
    shift: event.shiftKey,
    super: event.metaKey && !IS_MAC,
  };
  return Object.entries(held).flatMap(([name, down]) => (down ? [name] : []));
}

/**
 * The key to tap; nothing for one that makes text or does nothing alone.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  const { key, code } = event;
  if (event.isComposing) return undefined;
  if ([...key].length > 1) {
    return KEY_NAMES[key] ?? /^(Tab|Escape|Delete|Insert|Home|End|F\d+)$/.exec(key)?.[0];
  }
  const commands = modifiersOf(event).filter((it) => it !== "shift" && !(IS_MAC && it === "alt"));
  if (commands.length === 0) return undefined;
  // Under a layout without Latin letters, a shortcut goes by the key's place.
  const letter = key > "~" ? /^Key(.)$/.exec(code)?.[1] : undefined;
  return KEY_NAMES[key] ?? (letter ?? key).toLowerCase();
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {(input: object) => void} send
 * @param {() => void} handBack
 */
export function catchInput(area, send, handBack) {
  /** @type {string[]} */
  let held = [];
  const turned = { x: 0, y: 0 };

  /** @param {string[]} keys */
  const hold = (keys) => {
    if (keys.join() !== held.join()) send({ keys });
    held = keys;
  };
  /** @param {string} text */
  const write = (text) => {
    hold([]);
    if (text) send({ text });
    area.value = "";
  };
  /** @param {MouseEvent} event */
  const point = (event) => {
    const { left, top, width, height } = area.getBoundingClientRect();
    hold(modifiersOf(event));
    send({ point: [(event.clientX + 0.5 - left) / width, (event.clientY + 0.5 - top) / height] });
  };
  const letGo = () => {
    hold([]);
    send({ button: null });
  };

  area.onkeydown = (event) => {
    const [key, modifiers] = [keyOf(event), modifiersOf(event)];
    const chord = [...modifiers, key].join("+");
    // The browser answers Ctrl+V with the person's own clipboard.
    if (!key || /^ctrl\+(shift\+)?v$/.test(chord)) return;
    event.preventDefault();
    if (chord === "ctrl+alt+h") {
      hold([]);
      handBack();
    } else {
      hold([...modifiers, key]);
      hold(modifiers);
    }
  };
  area.onkeyup = (event) => hold(modifiersOf(event).filter((key) => held.includes(key)));
  area.addEventListener("input", (event) => {
    if (!(event instanceof InputEvent && event.isComposing)) write(area.value);
  });
  area.addEventListener("compositionend", () => write(area.value));
  area.onpaste = (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain").slice(0, 2 * LONGEST_PASTE) ?? "";
    write([...text].slice(0, LONGEST_PASTE).join(""));
  };

  area.onpointermove = point;
  area.onpointerdown = (event) => {
    area.setPointerCapture(event.pointerId);
    point(event);
    send({ button: event.button });
  };
  area.onpointerup = (event) => {
    point(event);
    send({ button: null });
  };
  area.onwheel = (event) => {
    event.preventDefault();
    /** @type {(axis: "x" | "y", delta: number) => number} */
    const notches = (axis, delta) => {
      // A wheel's notch comes as one large step, and a touch pad's as many small ones.
      turned[axis] += event.deltaMode ? Math.sign(delta) * PIXELS_A_NOTCH : delta;
      const whole = Math.abs(turned[axis]) >= PIXELS_A_NOTCH ? Math.sign(turned[axis]) : 0;
      if (whole) turned[axis] = 0;
      return whole;
    };
    point(event);
    send({ wheel: [notches("x", event.deltaX), notches("y", event.deltaY)] });
  };
  area.onpointercancel = area.onblur = letGo;
  area.oncontextmenu = area.onauxclick = area.onmouseup = (event) => event.preventDefault();
}
