package storage

import (
	"time"
)

// The limits are lowered so that tests reach them.

func SetIdleTimeout(store Store, idleTimeout time.Duration) {
	store.(*s3Store).idleTimeout = idleTimeout
}

func SetMaxSinglePut(store Store, size int64) { store.(*s3Store).maxSinglePut = size }

func WithMaxListed(store Store, limit int) Store {
	if dir, isDirectory := store.(directoryStore); isDirectory {
		dir.maxListed = limit
		return dir
	}
	store.(*s3Store).maxListed = limit
	return store
}
