# Runs a command as the user of the system in a folder: FOLDER COMMAND...
# It takes pivot_root, because nothing in a chroot can make a user namespace.
set -eu
root=$1
shift
mount --bind "$root" "$root"
cd "$root"
mount -t proc proc proc
mount --rbind /dev dev
mount --rbind /sys sys
mount -t tmpfs shm dev/shm
mount -t tmpfs tmp tmp
pivot_root . mnt
umount --lazy /mnt
cd /home/ada
exec setpriv --reuid=ada --regid=ada --init-groups \
    env -i HOME=/home/ada PATH=/usr/local/bin:/usr/bin:/bin "$@"
