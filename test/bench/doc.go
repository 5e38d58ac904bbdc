// Package bench measures start-up, failover, backups and overhead in the sandbox. Run it with `make bench`.
//
// A figure that misses its target is printed as a miss. Only wrong behaviour, such as a lost row, fails.
package bench
