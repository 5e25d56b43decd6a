# A white text widget that fills the screen and records the input that it gets.
# Each line of standard input is a script, whose value goes to standard output in base64.

set events {}
set times {}
set pointer {}

proc record {event time} {
    lappend ::events $event
    lappend ::times $time
}

proc record_button {verb number count x y state time} {
    set event "$verb $number at $x,$y"
    if {$count > 1 && $number <= 3} {append event " x$count"}
    foreach {bit name} {4 ctrl 8 alt 1 shift 64 super} {
        if {$state & $bit} {append event " $name"}
    }
    record $event $time
}

proc answer {} {
    if {[gets stdin script] < 0} exit
    puts [binary encode base64 [encoding convertto utf-8 [uplevel #0 $script]]]
    flush stdout
}

proc bgerror {message} {exit 1}

text .text -background white -borderwidth 0 -highlightthickness 0 -insertofftime 0 -wrap char
bindtags .text {Probe .text Text}
bind Probe <ButtonPress> {record_button press %b 1 %X %Y %s %t}
bind Probe <Double-ButtonPress> {record_button press %b 2 %X %Y %s %t}
bind Probe <Triple-ButtonPress> {record_button press %b 3 %X %Y %s %t}
bind Probe <ButtonRelease> {record_button release %b 1 %X %Y %s %t}
bind Probe <Motion> {set pointer %X,%Y}
bind Probe <KeyPress> {record +%K %t}
bind Probe <KeyRelease> {record -%K %t}
pack .text -fill both -expand true
wm attributes . -fullscreen true
focus .text
fileevent stdin readable answer
