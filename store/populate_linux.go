package store

import "golang.org/x/sys/unix"

// populate maps all of a file's pages in one call, which is cheaper than a
// fault for every few of them. Kernels before 5.14 refuse, at no harm.
func populate(mapped []byte) { _ = unix.Madvise(mapped, unix.MADV_POPULATE_READ) }
