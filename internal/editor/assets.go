package editor

import (
	"cmp"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/schema"
)

// pictureTypes are the only files of a folder of assets that are ever sent.
var pictureTypes = map[string]string{
	".avif": "image/avif", ".bmp": "image/bmp", ".gif": "image/gif", ".ico": "image/x-icon", ".jpeg": "image/jpeg",
	".jpg": "image/jpeg", ".png": "image/png", ".svg": "image/svg+xml", ".webp": "image/webp",
}

const maxPicture = 32 << 20

// An assetFolder is the folder of a type of asset. No path or link leads out of its root.
type assetFolder struct {
	asset *schema.Type
	root  *os.Root
}

// openAssets opens the folder of the type that a request names, which must be one of the schema's.
func (e *Editor) openAssets(r *http.Request) (assetFolder, error) {
	s, notation := e.reg.Snapshot(), r.URL.Query().Get("type")
	asset := declaredAsset(s.Schema(), notation)
	if asset == nil {
		return assetFolder{}, failf(http.StatusNotFound, "the schema has no type %q: give an asset's type as %s/registry does", notation, apiRoot)
	}
	master := writeback.Of(s, e.db)
	if !master.Built() {
		return assetFolder{}, failf(http.StatusNotFound, "only a registry that is built from a project has folders of assets")
	}
	dir := filepath.FromSlash(asset.Dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(master.Project()), dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return assetFolder{}, failf(http.StatusNotFound, "the folder %s cannot be opened: make it, or mend its name in the schema", asset.Dir)
	}
	return assetFolder{asset, root}, nil
}

// declaredAsset returns the schema's type of asset that is written in some way, or nil.
func declaredAsset(s *schema.Schema, notation string) *schema.Type {
	var left []*schema.Type
	for _, k := range kindsOf(s) {
		left = append(left, k.Type())
	}
	for seen := map[*schema.Type]bool{nil: true}; len(left) > 0; left = left[1:] {
		t := left[0]
		if seen[t] {
			continue
		} else if t.Format == schema.Asset && t.String() == notation {
			return t
		}
		seen[t], left = true, append(append(left, t.Elem), t.Cases...)
		for _, f := range t.Fields {
			left = append(left, f.Type)
		}
	}
	return nil
}

// size returns the size of an ordinary file in the folder, or -1. To open a pipe would be to wait for ever.
func (f assetFolder) size(file string) int64 {
	if info, err := fs.Stat(f.root.FS(), file); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return -1
}

type assetList struct {
	Files []string `json:"files"`
}

// assets lists the first files that an asset can be.
func (e *Editor) assets(r *http.Request) (any, error) {
	w, err := windowOf(r)
	if err != nil {
		return nil, err
	}
	folder, err := e.openAssets(r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.root.Close() }()
	list, part := assetList{[]string{}}, strings.ToLower(r.URL.Query().Get("q"))
	err = fs.WalkDir(folder.root.FS(), ".", func(file string, entry fs.DirEntry, unreadable error) error {
		switch {
		case len(list.Files) == w.limit:
			return fs.SkipAll
		case unreadable != nil || file == ".":
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case strings.Contains(strings.ToLower(file), part) && folder.asset.AssetFiles(file)[0] == file && folder.size(file) >= 0:
			list.Files = append(list.Files, file)
		}
		return r.Context().Err()
	})
	return list, err
}

// picture sends the picture of an asset.
func (e *Editor) picture(w http.ResponseWriter, r *http.Request) {
	mediaType, body, err := e.readPicture(r)
	if err != nil {
		sendError(w, r, err)
		return
	}
	// An SVG file can hold a script, which must not run if somebody opens this address.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	w.Header().Set("Content-Disposition", "attachment")
	send(w, r, http.StatusOK, mediaType, body)
}

func (e *Editor) readPicture(r *http.Request) (mediaType string, body []byte, err error) {
	folder, err := e.openAssets(r)
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = folder.root.Close() }()
	asked := r.URL.Query().Get("path")
	stored, err := folder.asset.Spell(asked)
	if err != nil {
		return "", nil, failf(http.StatusBadRequest, "%q is not the path of an asset: %v", asked, err)
	}
	mediaTypeOf := func(file string) string { return pictureTypes[strings.ToLower(path.Ext(file))] }
	files := slices.DeleteFunc(folder.asset.AssetFiles(stored), func(file string) bool { return mediaTypeOf(file) == "" || folder.size(file) < 0 })
	file := cmp.Or(files...)
	if file == "" {
		return "", nil, failf(http.StatusNotFound, "the folder %s has no picture %q", folder.asset.Dir, asked)
	} else if folder.size(file) > maxPicture {
		return "", nil, failf(http.StatusRequestEntityTooLarge, "%s is above the limit of %d MiB for a picture", file, maxPicture>>20)
	}
	body, err = fs.ReadFile(folder.root.FS(), file)
	return mediaTypeOf(file), body, err
}
