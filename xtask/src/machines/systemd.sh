# The cap on memory, under systemd. The server starts outside the user's manager, as it does over ssh.
call() {
    printf '{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":"computer_launch","arguments":%s}}\n' "$@"
}
{
    echo '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"guest","version":"1"}}}'
    call 1 '{"app":"sh","args":["-c","dd if=/dev/zero of=/dev/null bs=2500M count=1 iflag=fullblock"]}'
    call 2 '{"app":"xterm"}'
} >/tmp/calls

cat >/etc/systemd/system/job.service <<END
[Unit]
Requires=user@4242.service
After=user@4242.service
SuccessAction=exit-force
FailureAction=exit-force
[Service]
Type=oneshot
User=ada
ExecStart=/bin/sh -c '/tmp/deskhand serve </tmp/calls >/tmp/ada/answers 2>/tmp/ada/log'
END
# The stock unit needs the login manager, and a user who can log in.
cat >/etc/systemd/system/user@.service <<END
[Unit]
Requires=dbus.service
After=dbus.service
[Service]
User=%i
Type=notify
Delegate=pids memory cpu
Environment=XDG_RUNTIME_DIR=/run/user/%i
RuntimeDirectory=user/%i
ExecStart=/lib/systemd/systemd --user
END
ln -sf /dev/null /etc/systemd/system/systemd-tmpfiles-setup.service
mount -t cgroup2 -o nsdelegate none /sys/fs/cgroup
container=other timeout -s KILL 300 unshare --pid --kill-child --mount-proc /lib/systemd/systemd --unit=job.service --show-status=no </dev/null || true

cat /tmp/ada/log
grep -o '"text":"[^}]*' /tmp/ada/answers
grep '"id":1,' /tmp/ada/answers | grep -q 'exit status: 137'
busybox dmesg | grep 'oom_memcg=.*/deskhand.slice,'
grep '"id":2,' /tmp/ada/answers | grep -q 'Launched'
