# What every script in the guest starts with.
uname -a
echo 'ada:x:4242:4242::/tmp/ada:/bin/sh' >>/etc/passwd
echo 'ada:x:4242:' >>/etc/group
install -d -o ada /tmp/ada
install /job/deskhand /job/suite /tmp
cp -r /job/tests /tmp

# Reading the host's files for the first time takes longer than the server waits for a display.
Xvfb :99 -terminate -displayfd 1 | {
    read -r _
    DISPLAY=:99 openbox --startup 'sh -c "xterm -e true; openbox --exit"'
} >/dev/null 2>&1

as_user() {
    setpriv --reuid=ada --regid=ada --clear-groups env -i -C /tmp/ada HOME=/tmp/ada \
        PATH=/usr/bin:/bin:/usr/sbin RIG_BINARY=/tmp/deskhand CARGO_MANIFEST_DIR=/tmp/tests "$@"
}

# Runs the suite's tests of these names, each of which must name some.
suite() {
    for name in "$@"; do
        /tmp/suite --list "$name" | grep ": test$" >/dev/null || { echo "no test is called $name"; exit 1; }
    done
    as_user /tmp/suite --test-threads=1 --color=never "$@"
}

LAUNCH=apps::launching::a_launch_shows_the_drawn_window

confinement_tests() {
    suite $LAUNCH apps::confinement apps::network
}
