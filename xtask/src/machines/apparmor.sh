fail() { echo "FAILED: $1"; exit 1; }

# AppArmor 4, run on the C library that it was built for.
apparmor=/host$(readlink /job/apparmor)
libraries=/host$(readlink /job/debian)/usr/lib/x86_64-linux-gnu
mount -t securityfs security /sys/kernel/security
rm -rf /etc/apparmor /etc/apparmor.d /usr/sbin/apparmor_parser
cp -r "$apparmor"/etc/apparmor "$apparmor"/etc/apparmor.d /etc
install /dev/stdin /usr/sbin/apparmor_parser <<END
#!/bin/sh
exec $libraries/ld-linux-x86-64.so.2 --library-path $libraries $apparmor/usr/sbin/apparmor_parser "\$@"
END
apparmor_parser --version
apparmor_parser --add "$apparmor"/usr/share/apparmor/extra-profiles/bwrap-userns-restrict

# What Chromium says in the sandbox that $1 makes. It has its own sandbox on.
browse() {
    as_user "$1" --unshare-all --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --dir /tmp/ada \
        timeout 120 chromium --headless --disable-gpu --disable-background-networking \
        --disable-component-update --dump-dom 'data:text/html,<script>document.write(6*7)</script>' 2>&1
}

echo "Before the set-up, Chromium has no sandbox of its own."
browse bwrap | grep -i -E 'No usable sandbox|chroot' || fail "Chromium has a sandbox without it"

# The set-up, shown Ubuntu's setting. Its closing check cannot mount /proc beside that stand-in.
echo 'ada ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ada
echo 'ada:*:1::::::' >>/etc/shadow
hostname localhost
mount -t tmpfs -o mode=755 setting /proc/sys/kernel
echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
as_user /tmp/deskhand setup --yes || true
as_user /tmp/deskhand setup --dry-run | grep 'Nothing to change' || fail "the set-up is not complete"
umount /proc/sys/kernel

echo "After it, it has one, for that user alone."
starter=/usr/local/libexec/deskhand/bwrap
as_user $starter --unshare-all --ro-bind / / --proc /proc cat /proc/self/attr/current |
    grep -x 'deskhand (enforce)' || fail "the sandbox is under another profile"
setpriv --reuid=65534 --regid=65534 --clear-groups test -x $starter && fail "others may use it"
dmesg --clear
browse $starter >/tmp/said || true
grep '42</body>' /tmp/said || fail "Chromium shows no page: $(cat /tmp/said)"
suite $LAUNCH apps::network::datagrams_follow_the_same_rule
dmesg | grep 'DENIED.*profile="deskhand"' && fail "the profile denied something"
