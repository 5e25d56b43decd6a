#!/busybox sh
# The guest's first program. It mounts the host's files as the root, and runs /job/run there.
set -e
/busybox mkdir -p /bin /host /layer /new
/busybox --install -s /bin
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
for module in $(cat /order); do insmod "$module"; done

mount -t 9p -o trans=virtio,msize=512000,cache=loose,ro host /host
mount -t tmpfs layer /layer
mkdir /layer/upper /layer/work
mount -t overlay -o lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work root /new

cd /new
mkdir -p job host usr/lib/modules
mount -t 9p -o trans=virtio,msize=512000,cache=loose job job
mount --bind /host host
mount --bind "/host$(readlink job/modules)" usr/lib/modules
mount -t proc proc proc
mount -t sysfs sys sys
mount -t devtmpfs dev dev
mkdir dev/pts dev/shm
mount -t devpts pts dev/pts
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
for folder in dev/shm tmp run; do mount -t tmpfs tmp $folder; done
ip link set lo up
exec switch_root /new /bin/sh -c 'sh -eu /job/run; sync; busybox poweroff -f'
