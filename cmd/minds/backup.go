package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"

	"github.com/schollz/progressbar/v3"

	"minds/backup"
	"minds/config"
	"minds/memory"
	"minds/minds"
)

type backupCmd struct {
	File string `arg:"" help:"The file to write. One that exists is replaced once the new one is whole."`
}

func (b backupCmd) Run(ctx context.Context, h home) error {
	partial, err := os.CreateTemp(filepath.Dir(b.File), "."+filepath.Base(b.File)+"-*")
	if err != nil {
		return err
	}
	defer func() { _, _ = partial.Close(), os.Remove(partial.Name()) }()
	return h.withClient(func(c *client) error {
		response, err := c.send(ctx, http.MethodGet, "internal/backup", nil)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		bar := newProgress(-1, "backing up (bytes)")
		size, err := io.Copy(io.MultiWriter(partial, bar), response.Body)
		if _ = bar.Finish(); err == nil && response.Trailer.Get(failureTrailer) != "" {
			err = errors.New(response.Trailer.Get(failureTrailer))
		}
		if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
			return fmt.Errorf("no backup was written: %w", err)
		}
		if err := os.Rename(partial.Name(), b.File); err != nil {
			return err
		}
		fmt.Printf("Wrote %s, %d bytes.\n", b.File, size)
		return nil
	})
}

// failureTrailer follows a backup that could not be finished, and says why.
const failureTrailer = "Minds-Failure"

// serveBackup serves the command above, from the process that has the stores open.
func (a *assembly) serveBackup(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Trailer", failureTrailer)
	if _, err := (backup.Home{Indexer: a.host.Indexer, Dir: string(a.home)}).Write(r.Context(), w); err != nil {
		slog.Warn("a backup failed", "cause", err)
		w.Header().Set(failureTrailer, err.Error())
	}
}

type restoreCmd struct {
	File    string `arg:"" help:"A file from minds backup."`
	Replace bool   `help:"Remove whatever the stores hold first."`
}

func (r restoreCmd) Run(ctx context.Context, h home) error {
	file, err := os.Open(r.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	settings, err := config.Load(string(h))
	if errors.Is(err, fs.ErrNotExist) {
		settings = &config.Config{}
	} else if err != nil {
		return err
	}
	lock, err := h.takeOver(ctx)
	if err != nil {
		return fmt.Errorf("%w: stop it before restoring", err)
	}
	defer h.unlock(lock)
	s, err := h.openStores(ctx, settings)
	if err != nil {
		return err
	}
	indexer := minds.New(minds.Options{Desk: s.desk, Memory: &memory.Memory{Store: s.memory}}).Indexer
	var stages stageBars
	summary, err := backup.Home{Indexer: indexer, Dir: string(h), Progress: stages.show}.Restore(ctx, file, r.Replace)
	stages.finish()
	if err == nil {
		err = releaseDesk(ctx, s.desk)
	} else if errors.Is(err, backup.ErrNotEmpty) {
		err = fmt.Errorf("%w: pass --replace to remove it", err)
	}
	if err := errors.Join(err, s.Close()); err != nil {
		return err
	}
	fmt.Printf("Restored %d Minds with %d memories, as of %s.\n", summary.Minds, summary.Memories, summary.Created.Local().Format("2 Jan 2006 15:04"))
	for _, path := range summary.Written {
		fmt.Println("wrote", harmless(filepath.Join(string(h), path)))
	}
	return nil
}

// stageBars shows a progress bar for each stage in turn.
type stageBars struct {
	stage string
	bar   *progressbar.ProgressBar
}

func (s *stageBars) show(stage string, done, total int64) {
	if stage != s.stage {
		s.finish()
		s.stage, s.bar = stage, newProgress(max(total, 1), stage)
	}
	_ = s.bar.Set64(done)
}

func (s *stageBars) finish() {
	if s.bar != nil {
		_ = s.bar.Finish()
	}
}
