#!/bin/sh
# Runs a command on the first of two hosts, 10.77.0.1 and 10.77.0.2: network namespaces that are
# joined by one veth pair, reach nothing else, and are deleted afterwards.
#
#     hosts.sh STATE COMMAND...
#
# STATE/ssh stands in for ssh to the second host. STATE/received gets the number of bytes that
# reached it. The exit status is the command's, or 77 if the hosts cannot be made.
set -eu
state=$1
shift
first=forestbench-$$-1 second=forestbench-$$-2

# shellcheck disable=SC2317 # the trap calls it
remove_hosts() {
    ip netns delete "$first"
    ip netns delete "$second" || true
}

ip netns add "$first" || exit 77
trap remove_hosts EXIT
trap 'exit 1' HUP INT TERM
ip netns add "$second" || exit 77
ip -n "$first" link add wire type veth peer name wire netns "$second" || exit 77
ip -n "$first" address add 10.77.0.1/24 dev wire
ip -n "$second" address add 10.77.0.2/24 dev wire
for host in "$first" "$second"; do
    ip -n "$host" link set lo up
    ip -n "$host" link set wire up
done

# The hosts have one name, so each needs its own folder for Open MPI's session files.
mkdir "$state/second"
cat >"$state/ssh" <<END
#!/bin/sh
while [ "\${1#-}" != "\$1" ]; do shift; done
shift
TMPDIR='$state/second' exec ip netns exec $second sh -c "\$*"
END
chmod +x "$state/ssh"

status=0
ip netns exec "$first" timeout --foreground 60 "$@" || status=$?
ip netns exec "$second" sed -n 's/^ *wire: *\([0-9]*\).*/\1/p' /proc/net/dev >"$state/received"
exit "$status"
