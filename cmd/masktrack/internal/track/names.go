package track

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"masktrack/cmd/masktrack/internal/export"
	"masktrack/cmd/masktrack/internal/footage"
)

// name gives each job the name of its outputs. An input keeps the name that it had in an earlier run. Any other gets one
// under which no output would replace a file, or meet another input's.
func (s *store) name(jobs []*job) {
	owned, taken := map[string]string{}, map[string]bool{}
	reserve := func(name string) {
		for _, file := range everyFile(name) {
			taken[strings.ToLower(file)] = true // some disks ignore case
		}
	}
	for name, r := range s.records {
		owned[r.Input] = name
		reserve(name)
	}
	stems, siblings := map[string]int{}, map[string]int{}
	bare := func(j *job) string { return filepath.Join(filepath.Dir(j.Path), strings.ToLower(j.Stem)) }
	for _, j := range jobs {
		stems[strings.ToLower(j.Stem)]++
		siblings[bare(j)]++
	}
	isTaken := func(j *job, name string) bool {
		isReserved := func(file string) bool { return taken[strings.ToLower(file)] }
		isThere := func(file string) bool { return exists(filepath.Join(s.folder, file)) }
		if s.exporting { // walk.jsonl lies beside what is made of it
			return slices.ContainsFunc(everyFile(name), isReserved) ||
				slices.ContainsFunc(j.formats, func(f export.Format) bool { return isThere(name + f.Suffix(j.Kind)) })
		}
		return slices.ContainsFunc(everyFile(name), isReserved) || slices.ContainsFunc(everyFile(name), isThere)
	}
	for _, j := range jobs {
		base := j.Stem
		if j.Kind != footage.Live {
			if j.name = owned[s.identity(j)]; j.name != "" {
				continue
			}
			if j.Path != "" && !s.exporting && siblings[bare(j)] > 1 { // as a phone's IMG_1.JPG and IMG_1.MOV
				base = filepath.Base(j.Path)
			} else if j.Path != "" && (stems[strings.ToLower(base)] > 1 || isTaken(j, tidy(base))) {
				base = filepath.Base(filepath.Dir(j.Path)) + "-" + base
			}
		}
		base = tidy(base)
		j.name = base
		for n := 2; isTaken(j, j.name); n++ {
			j.name = fmt.Sprintf("%s-%d", base, n)
		}
		reserve(j.name)
	}
}

// tidy makes a name that is text, is not hidden, and leaves room for a suffix.
func tidy(name string) string {
	const mostBytes = 200
	return cmp.Or(strings.TrimLeft(strings.ToValidUTF8(name[:min(len(name), mostBytes)], "_"), "./"), "input")
}

// everyFile lists what any run could write under a name.
func everyFile(name string) (files []string) {
	for _, format := range export.Formats {
		files = append(files, name+format.Suffix(footage.Video))
	}
	return append(files, name+export.Overlay.Suffix(footage.Still))
}

// file is the name of one of a job's outputs.
func (j *job) file(format export.Format) string {
	if format == kept {
		return filepath.Join(hiddenFolder, j.name+".lines")
	}
	return j.name + format.Suffix(j.Kind)
}
