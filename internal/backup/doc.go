// Package backup writes, reads and prunes the backups in a storage. It handles files only: package job makes the copy
// of the data, and starts servers on it.
//
// A backup is a data directory as one tar.zst stream, which is split into parts, and a manifest that describes it:
//
//	<namespace>/<cluster>/<history>/<backup>/data.000001
//	<namespace>/<cluster>/<history>/<backup>/data.000002
//	<namespace>/<cluster>/<history>/<backup>/manifest.json
//
// A backup exists exactly when its manifest does. [Write] stores the manifest last, and [Remove] deletes it first.
//
// [Write] streams a directory through pack.go, compress.go and upload.go. [Extract] goes the other way, through
// unpack.go, and trusts nothing that it reads. [Read] and [List] read manifests. [Prune] applies retention, and
// [Sweep] deletes the parts that failed backups have left.
//
// An error is either [Damaged], which means that what is stored is wrong, or a failure of the storage, which may
// pass.
package backup
