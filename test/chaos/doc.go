// Package chaos runs random, overlapping faults under writes, in the sandbox. Run it with `make chaos`.
package chaos
