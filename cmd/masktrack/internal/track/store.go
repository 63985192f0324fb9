package track

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
)

const hiddenFolder = ".masktrack"

// kept is result lines in the hidden folder. Where none are asked for, these let a later run make other formats.
const kept export.Format = "kept"

// A store is the output folder. In its hidden folder are the outputs still being written, and a record for each name.
type store struct {
	folder, hidden, work string
	exporting            bool // its records are those of the export verb
	lock                 *flock.Flock
	records              map[string]record // by name, as they were when the run began
}

// A record says whose a name is, and what has been written under it.
type record struct {
	Input string            `json:"input"`
	Files map[string]string `json:"files"` // the fingerprint of each; empty if it has to be made again

	Folders map[string]string `json:"folders,omitempty"` // the folderSum of each that is one, as it was written
}

func openStore(folder string, exporting bool) (*store, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	hidden := filepath.Join(folder, hiddenFolder)
	s := &store{folder, hidden, filepath.Join(hidden, "work"), exporting, flock.New(filepath.Join(hidden, "lock")), map[string]record{}}
	if exporting {
		s.hidden = filepath.Join(hidden, "exported")
	}
	if err := os.MkdirAll(s.hidden, 0o777); err != nil {
		return nil, err
	}
	if locked, err := s.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another run is writing to %s: wait for it, or choose another --output", folder))
	}
	if err := cmp.Or(os.RemoveAll(s.work), os.Mkdir(s.work, 0o777)); err != nil {
		s.close()
		return nil, err
	}
	entries, _ := os.ReadDir(s.hidden) // without its record, an input is only tracked again
	for _, entry := range entries {
		var r record
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok {
			continue
		}
		if data, err := os.ReadFile(filepath.Join(s.hidden, entry.Name())); err == nil && json.Unmarshal(data, &r) == nil {
			s.records[name] = r
		}
	}
	return s, nil
}

func (s *store) close() {
	_ = os.RemoveAll(s.work)
	_ = s.lock.Unlock()
}

// identity is an input's path from the output folder, so that the two can be moved together.
func (s *store) identity(j *job) string {
	if j.Kind == footage.Live {
		return ""
	}
	path, _ := filepath.Rel(s.folder, j.Path) // both are absolute
	return fmt.Sprintf("%q%s", path, j.part)  // JSON would spoil a name that is not UTF-8
}

// lacking lists those of a job's formats that are not there, or were made from another input or other settings.
func (s *store) lacking(j *job) []export.Format {
	return slices.DeleteFunc(slices.Clone(j.formats), func(f export.Format) bool {
		return s.has(j, f, j.fingerprint, j.formerly) && s.zonesOf(j, f) == j.zonesSum(f)
	})
}

// has reports whether an output is there, with one of some fingerprints, whatever its zones.
func (s *store) has(j *job, format export.Format, fingerprints ...string) bool {
	sum, ours := s.records[j.name].Files[j.file(format)]
	sum, _, _ = strings.Cut(sum, zonesMark)
	return ours && slices.Contains(fingerprints, sum) && exists(filepath.Join(s.folder, j.file(format)))
}

// linesOf is the path of the results that tracking a job would give again, or empty.
func (s *store) linesOf(j *job) string { return s.linesWith(j, j.fingerprint, j.formerly) }

// unvouchedLinesOf is that of the results of a run that refused a command, or found its input damaged.
func (s *store) unvouchedLinesOf(j *job) string { return s.linesWith(j, "") }

func (s *store) linesWith(j *job, fingerprints ...string) string {
	for _, format := range []export.Format{export.Lines, kept} {
		if s.has(j, format, fingerprints...) {
			return filepath.Join(s.folder, j.file(format))
		}
	}
	return ""
}

// claim records that a job's outputs are about to be written, and vouches for none of them.
func (s *store) claim(j *job) (record, error) {
	r := record{s.identity(j), map[string]string{}, map[string]string{}}
	maps.Copy(r.Files, s.records[j.name].Files)
	maps.Copy(r.Folders, s.records[j.name].Folders)
	for _, format := range j.formats {
		file := j.file(format)
		if _, ours := r.Files[file]; !ours && format != kept && exists(filepath.Join(s.folder, file)) {
			return r, fmt.Errorf("%s is in the way: move it, or choose another --output", filepath.Join(s.folder, file))
		}
		r.Files[file] = ""
	}
	return r, s.write(j, r)
}

// flushInPlace is publish for a live job, whose outputs have their final names already.
func (s *store) flushInPlace(j *job) (err error) {
	for _, format := range j.formats {
		j.files, err = append(j.files, j.file(format)), cmp.Or(err, flush(filepath.Join(s.folder, j.file(format))))
	}
	return err
}

// publish moves a job's outputs from its scratch folder to their final names. Wherever it is cut off, each file is
// whole, and no record vouches for one that was made otherwise.
func (s *store) publish(j *job) error {
	if err := flush(j.scratch); err != nil {
		return err
	}
	r, err := s.claim(j)
	if err != nil {
		return err
	}
	for _, format := range j.formats {
		file := j.file(format)
		final := filepath.Join(s.folder, file)
		if isFolder(final) { // which a rename cannot replace
			if err := j.retire(final, r.Folders[file]); err != nil {
				return err
			}
		}
		if err := os.Rename(filepath.Join(j.scratch, filepath.Base(file)), final); err != nil {
			return err
		}
		if isFolder(final) {
			r.Folders[file] = folderSum(final)
		}
		if format != kept {
			j.files = append(j.files, file)
		}
		if !j.refused && !j.damaged {
			r.Files[file] = j.fingerprint + j.zonesSum(format)
		}
	}
	return s.write(j, r)
}

func (s *store) write(j *job, r record) error {
	data, _ := json.Marshal(r) // it has only text
	return replace(filepath.Join(s.hidden, j.name+".json"), filepath.Join(j.scratch, ".record"), append(data, '\n'))
}

// replace writes a file in one step, by way of a draft on the same disk.
func replace(path, draft string, data []byte) error {
	if err := cmp.Or(os.WriteFile(draft, data, 0o666), flush(draft)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// flush puts a file, or all those in a folder, on the disk, so that a power cut cannot leave them half written either.
func flush(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return cmp.Or(file.Sync(), file.Close())
	})
}
