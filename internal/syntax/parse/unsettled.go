package parse

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"strings"
)

// A merge that leaves something to do marks a workbook in two ways. A cell with a conflict
// has markers in it. And the zip file gets a comment, which any program drops when it saves
// the workbook: that covers what has no cell, such as a sheet that was left out.
const unsettled = "itemreg: unsettled merge"

// MarkUnsettled returns a workbook that [OpenWorkbook] refuses until it has been saved again.
func MarkUnsettled(data []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if archive == nil {
		return nil, err
	}
	// A zip file ends with the length of its comment, and the comment.
	const endRecord, lengthAt = "PK\x05\x06", 20
	end := bytes.LastIndex(data[:len(data)-len(archive.Comment)], []byte(endRecord)) + lengthAt
	return append(binary.LittleEndian.AppendUint16(bytes.Clone(data[:end]), uint16(len(unsettled))), unsettled...), nil
}

func unsettledProblem(file string) Problem {
	return Errorf(Place{File: file}, "is from a merge that is not settled: let one side win with 'itemreg merge FILE --ours' or --theirs, or mend it in a spreadsheet program and save it")
}

// conflicts returns a problem for each cell that has the markers of a merge.
func (sh *sheet) conflicts(name string) (ps Problems) {
	for i, row := range sh.rows {
		for _, c := range sh.cellsOf(i) {
			if text := sh.textOf(c); strings.HasPrefix(text, "<<<<<<< ") && strings.Contains(text, " >>>>>>>") {
				at := Place{File: sh.book.file, Sheet: name, Line: int(row.number), Cell: CellName(int(c.col), int(row.number))}
				ps = append(ps, Errorf(at, "has the markers of a merge conflict: replace them with the right value"))
			}
		}
	}
	return ps
}
