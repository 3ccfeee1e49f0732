package project

import "testing"

func TestNamesOfFilesIgnoreLetterCase(t *testing.T) {
	for _, source := range []string{
		"{files: Data/*.csv, exclude: Data/old.csv}",
		"{files: Data/*.csv, exclude: data/O*}",
		"{files: data/*.CSV, exclude: DATA/OLD.CSV}",
		"{files: [Data/N*.csv, data/new.csv, DATA/NEW.csv]}",
	} {
		f := newFolder(t, "sources: ["+source+"]\n-- Data/New.csv --\nkey\na\n-- Data/Old.csv --\nkey\nb\n")
		f.build()
		s := f.open().Snapshot()
		item(t, s, "a")
		equal(t, source, s.Len(), 1)
	}
}
