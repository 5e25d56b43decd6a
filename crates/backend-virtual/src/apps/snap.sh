# Runs a program on the libraries and data of some snaps: SNAP_FOLDER... -- PROGRAM ARGUMENT...
libraries='' data='' query=''
while [ "$1" != -- ]; do
    for folder in "$1"/lib/*-linux-gnu* "$1"/usr/lib/*-linux-gnu* "$1"/usr/lib \
        "$1"/usr/lib/*-linux-gnu*/pulseaudio "$1"/lib; do
        [ -d "$folder" ] && libraries=$libraries:$folder
    done
    for folder in "$1"/usr/share "$1"/share; do
        [ -d "$folder" ] && data=$data$folder:
    done
    for file in "$1"/usr/lib/*/gdk-pixbuf-2.0/gdk-pixbuf-query-loaders; do
        [ -x "$file" ] && query=$file
    done
    shift
done
shift
export LD_LIBRARY_PATH="${libraries#:}" XDG_DATA_DIRS="$data/usr/local/share:/usr/share"
# Fonts and keymaps are the system's, wherever the snap's libraries were built to look.
export FONTCONFIG_PATH=/etc/fonts XKB_CONFIG_ROOT=/usr/share/X11/xkb
# GTK aborts on an icon that it cannot load, and the snap's own list of loaders has other paths.
if [ -n "$query" ]; then
    GDK_PIXBUF_MODULE_FILE=$(mktemp -p "$XDG_RUNTIME_DIR")
    export GDK_PIXBUF_MODULE_FILE
    "$query" "${query%/*}"/*/loaders/*.so >"$GDK_PIXBUF_MODULE_FILE"
fi
exec "$@"
