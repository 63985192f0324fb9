package packaging_test

import (
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/internal/version"
)

// A deb is a built package, and its files.
type deb struct {
	path, tree string
	binaries   []string // the tool and the plugin
}

func buildDeb(t *testing.T, checkout string, flags ...string) deb {
	t.Helper()
	_, err := exec.LookPath("dpkg-deb")
	need(t, "dpkg", err == nil)
	d := deb{path: run(t, checkout, "scripts/package", append(flags, t.TempDir())...), tree: t.TempDir()}
	run(t, "", "dpkg-deb", "--extract", d.path, d.tree)
	plugins := run(t, "", "pkg-config", "--variable=pluginsdir", "gstreamer-1.0")
	d.binaries = []string{filepath.Join(d.tree, "usr/bin/masktrack"), filepath.Join(d.tree, plugins, "libgstmasktrack.so")}
	return d
}

// try installs the package on a system that has none of what it only recommends.
func (d deb) try(t *testing.T) {
	t.Helper()
	recommended := strings.ReplaceAll(run(t, "", "dpkg-deb", "--field", d.path, "Recommends"), ",", "")
	doctor := tryReadme(t, fmt.Sprintf(`dpkg --remove --force-depends --no-triggers %s
		dpkg --install --no-triggers %q
		[[ -z $(dpkg --verify masktrack) ]]`, recommended, d.path))
	wantInstalledRuntime(t, doctor, "/usr/lib")
}

func wantInstalledRuntime(t *testing.T, doctor, libdir string) {
	t.Helper()
	if !regexp.MustCompile(libdir + `\S*/masktrack/libonnxruntime\.so\.1`).MatchString(doctor) {
		t.Errorf("the runtime is not the one under %s:\n%s", libdir, doctor)
	}
}

func TestTheDeb(t *testing.T) {
	d := buildDeb(t, enginetest.Root(t), "--quick")

	t.Run("says what it needs", func(t *testing.T) {
		wantText(t, "the control file", run(t, "", "dpkg-deb", "--field", d.path), "Version: "+version.Number,
			"libc6 (>= ", "libstdc++6 (>= ", "libgstreamer1.0-0 (>= 1.2", "libgstreamer-plugins-base1.0-0 (>= ",
			"libgstrtspserver-1.0-0 (>= ")
	})
	t.Run("has root's files, which all may read and only root may write", func(t *testing.T) {
		fit := regexp.MustCompile(`^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--) root/root `)
		for line := range strings.Lines(run(t, "", "dpkg-deb", "--contents", d.path)) {
			if !fit.MatchString(line) {
				t.Error(line)
			}
		}
	})
	t.Run("has the service", func(t *testing.T) {
		wantText(t, "the unit", read(t, d.tree, "usr/lib/systemd/system/masktrack.service"), `ExecStart="/usr/bin/masktrack" serve`, "=@system-service")
		wantText(t, "prerm", run(t, "", "dpkg-deb", "--info", d.path, "prerm"), "stop masktrack.service")
	})
	t.Run("is stripped", func(t *testing.T) {
		for _, path := range d.binaries {
			file, err := elf.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			if file.Section(".symtab") != nil || file.Section(".debug_info") != nil {
				t.Errorf("%s has symbols", path)
			}
			file.Close()
		}
	})
	t.Run("has the licence of all that is linked in", func(t *testing.T) {
		copyright := read(t, d.tree, "usr/share/doc/masktrack/copyright")
		wantText(t, "the copyright file", copyright, "The Go Authors", "GNU LESSER GENERAL PUBLIC LICENSE")
		for _, path := range d.binaries {
			info, err := buildinfo.ReadFile(path)
			if err != nil || len(info.Deps) == 0 {
				t.Fatalf("%s lists no modules: %v", path, err)
			}
			for _, module := range info.Deps {
				wantText(t, "the copyright file", copyright, module.Path+"@"+module.Version+": ")
			}
		}
		wantText(t, "the package", run(t, "", "dpkg-deb", "--contents", d.path), "/ThirdPartyNotices.txt")
	})
	t.Run("runs the README's pipeline", d.try)
}

// What is committed is cloned, and built with no paths, for which Go compiles everything afresh.
func TestAClone(t *testing.T) {
	enginetest.NeedLong(t)
	root, clone := enginetest.Root(t), filepath.Join(t.TempDir(), "a clone")
	run(t, "", "git", "clone", "--quiet", "file://"+root, clone)
	run(t, clone, "mkdir", ".deps")
	run(t, clone, "cp", "--recursive", filepath.Join(root, ".deps/onnxruntime"), ".deps")
	removeClone := fmt.Sprintf("\nmount --types tmpfs gone %q", clone)

	t.Run("makes a package with no path of this machine", func(t *testing.T) {
		d := buildDeb(t, clone)
		paths := strings.Split(run(t, "", "go", "env", "GOROOT", "GOMODCACHE", "GOCACHE"), "\n")
		for _, path := range append(paths, clone, root, filepath.Join(os.TempDir(), "tmp."), filepath.Join(os.TempDir(), "go-")) {
			if found, _ := exec.Command("grep", "-rlF", path, d.tree).CombinedOutput(); len(found) > 0 {
				t.Errorf("%s is in %s", path, found)
			}
		}
		d.try(t)
	})
	t.Run("installs for everyone", func(t *testing.T) {
		run(t, clone, "meson", "setup", "build", "-Dtrimpath=true")
		run(t, clone, "meson", "compile", "-C", "build")
		doctor := tryReadme(t, fmt.Sprintf("meson install -C %q --no-rebuild", clone+"/build")+removeClone)
		wantInstalledRuntime(t, doctor, "/usr/lib")
	})
	t.Run("installs for one user", func(t *testing.T) {
		run(t, clone, "meson", "setup", "build-home", "-Dtrimpath=true", "--prefix="+trialHome+"/.local",
			"-Dplugindir=share/gstreamer-1.0/plugins")
		run(t, clone, "meson", "compile", "-C", "build-home")
		doctor := tryReadme(t, fmt.Sprintf("meson install -C %q --no-rebuild", clone+"/build-home")+removeClone)
		wantInstalledRuntime(t, doctor, trialHome+"/.local/lib")
	})
}
