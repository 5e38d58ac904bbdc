package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
	"github.com/pkg/errors"
	"golang.org/x/sys/unix"
)

// From the kernel's ext4.h: EXT4_IOC_SHUTDOWN and EXT4_GOING_FLAGS_NOLOGFLUSH.
const ext4Shutdown, ext4WithoutFlush = 0x8004587d, 2

// ErrDiskShared says that a pod is moving between nodes. Its file system would stay dead while the other node has it mounted.
var ErrDiskShared = errors.New("a disk is mounted on two nodes")

// LosePower kills a node, drops all that was not synced to its disks, and changes its boot id. Start the node as after KillNode.
func (d *Disks) LosePower(node string) error {
	mounted := d.mountedOn(node)
	for _, other := range d.sandbox.nodes() {
		for device := range d.mountedOn(other) {
			if other != node && mounted[device] != "" {
				return ErrDiskShared
			}
		}
	}
	// An open directory keeps the file system mounted when the node ends. Unmounting would sync it.
	var roots []*os.File
	for device, path := range mounted {
		root, err := os.Open(path)
		if err != nil {
			continue // the kubelet has just unmounted it
		}
		defer root.Close()
		// Had it been unmounted meanwhile, this would be the host's own file system.
		var stat unix.Stat_t
		if err := unix.Fstat(int(root.Fd()), &stat); err == nil && stat.Dev == device {
			roots = append(roots, root)
		}
	}
	if err := d.sandbox.Do("node", strings.TrimPrefix(node, "node"), "kill"); err != nil {
		return err
	}
	for _, root := range roots {
		if err := unix.IoctlSetPointerInt(int(root.Fd()), ext4Shutdown, ext4WithoutFlush); err != nil {
			return errors.Wrapf(err, "shutting down the file system at %s", root.Name())
		}
	}
	return d.sandbox.newBootID(node)
}

// mountedOn returns, for each of the disks that a node has mounted, a path by which this process reaches it.
func (d *Disks) mountedOn(node string) map[uint64]string {
	paths := map[uint64]string{}
	for _, process := range processesInCgroup("/risso-sandbox-" + node) {
		if process.Name != "kubelet" {
			continue
		}
		for line := range strings.Lines(process.read("mountinfo")) {
			var id, parent, major, minor uint32
			var root, mountPoint string
			_, err := fmt.Sscanf(line, "%d %d %d:%d %s %s", &id, &parent, &major, &minor, &root, &mountPoint)
			if device := unix.Mkdev(major, minor); err == nil && d.number(device) != "" {
				paths[device] = fmt.Sprintf("/proc/%d/root%s", process.PID, mountPoint)
			}
		}
	}
	return paths
}

func (s *Sandbox) nodes() (names []string) {
	directories, _ := filepath.Glob(filepath.Join(s.directory, "node?")) // the pattern is well formed
	for _, directory := range directories {
		names = append(names, filepath.Base(directory))
	}
	return names
}

func (s *Sandbox) bootIDFile(node string) string { return filepath.Join(s.directory, node, "boot_id") }

func (s *Sandbox) newBootID(node string) error {
	return errors.Wrap(os.WriteFile(s.bootIDFile(node), []byte(uuid.NewString()+"\n"), 0o644), "changing the boot id")
}
