package hub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// What check can find wrong with a file.
var (
	errMissing = errors.New("is missing")
	errDamaged = errors.New("is damaged")
)

const (
	lockFile = ".lock"
	lockPoll = 100 * time.Millisecond
)

// cacheDir is the folder for r. Each revision has its own, so that two versions of masktrack can share a cache.
func cacheDir(name string, r release) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("model %s: no cache folder (%w): set XDG_CACHE_HOME, or name a model folder", name, err)
	}
	return filepath.Join(root, "masktrack", "models", name, r.revision), nil
}

// check returns nil if path holds exactly what was published.
func (f file) check(path string) error {
	in, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s %w", path, errMissing)
	}
	if err != nil {
		return err
	}
	defer in.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, in); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != f.sha256 {
		return fmt.Errorf("%s %w (its SHA-256 is not the published one)", path, errDamaged)
	}
	return nil
}

// store has write make the file under another name, and then renames it to path, so readers need no lock.
// Writers take turns. That lets them all use one temporary name, and so the next download goes on from whatever a
// broken one left behind.
func (f file) store(ctx context.Context, path string, write func(part string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return unwritable(err)
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("waiting for another download of %s: %w", f.name, ctx.Err())
		}
		return unwritable(err)
	}
	defer lock.Close()

	if f.check(path) == nil {
		return nil // Whoever held the lock before us fetched it.
	}
	part := path + ".part"
	if err := write(part); err != nil {
		return err
	}
	return os.Rename(part, path)
}

// unwritable adds the remedy to a failure to write to the cache.
func unwritable(err error) error {
	return fmt.Errorf("cannot write to the cache (%w): set XDG_CACHE_HOME to a writable folder with room", err)
}
