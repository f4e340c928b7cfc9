package persona

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"minds/config"
)

func write(home, name, text string) {
	path := filepath.Join(home, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(text), 0o600))
}

func TestEditsTakeEffectAndTyposDoNot(t *testing.T) {
	const file = "personas/ada/persona.yaml"
	home := t.TempDir()
	library := NewLibrary(home)
	write(home, file, "name: Ada")
	first, saved := must(library.Get("ada")), must(os.Stat(filepath.Join(home, file))).ModTime()
	if must(library.Get("ada")) != first {
		t.Error("an unchanged file was parsed again")
	}
	write(home, file, "name: Eva")
	must(0, os.Chtimes(filepath.Join(home, file), saved, saved)) // as on a coarse clock
	if got := must(library.Get("ada")).Name; got != "Eva" {
		t.Errorf("after an edit the name is %s", got)
	}
	write(home, file, "name: Ida\ntoen: dry")
	problem := library.Problem("ada")
	if must(library.Get("ada")).Name != "Eva" || problem == nil || !strings.Contains(problem.Error(), "persona.yaml:2: toen") ||
		must(config.ReadText(filepath.Join(home, file))) != "name: Ida\ntoen: dry" {
		t.Errorf("after a typo: %v", problem)
	}
	if _, err := NewLibrary(home).Get("ada"); err == nil {
		t.Error("a file that was never good gave a persona")
	}
	write(home, file, "name: Ida")
	write(home, "personas/ada/lore/sea.yaml", "entries: {keys: reef, content: It sings.}")
	if p := must(library.Get("ada")); p.Name != "Ida" || len(p.Lorebooks()) != 1 || library.Problem("ada") != nil {
		t.Errorf("after the fix: %+v", p)
	}
}

func TestLibraryFindsOnlyWhatIsInItsHome(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		"personas/b/persona.yaml": "name: B", "personas/a/persona.yaml": "name: A", "personas/a/Avatar.PNG": "", "personas/.git/persona.yaml": "",
		"personas/notes.txt": "", "persona.yaml": "name: Outside", "doctrine/2.md": "Two\r\n", "doctrine/1.MD": "\ufeffOne", "doctrine/.1.md": "draft",
	} {
		write(home, name, text)
	}
	library := NewLibrary(home)
	if ids, doctrine := must(library.IDs()), must(library.Doctrine()); !slices.Equal(ids, []string{"a", "b"}) || doctrine != "One\n\nTwo" {
		t.Errorf("ids %v, doctrine %q", ids, doctrine)
	}
	if library.Avatar("a") == "" || library.Avatar("b") != "" {
		t.Error("the avatars are wrong")
	}
	for _, id := range []string{"", "..", "a/../..", "c"} {
		if _, err := library.Get(id); !errors.Is(err, ErrUnknown) {
			t.Errorf("%q gave %v", id, err)
		}
	}
}

func BenchmarkLoadThousandMinds(b *testing.B) {
	home := b.TempDir()
	for i := range 1000 {
		write(home, fmt.Sprintf("personas/m%d/persona.yaml", i), must(config.ReadText("starter/home/personas/luna/persona.yaml")))
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	var library *Library
	before := heap()
	for b.Loop() {
		library = NewLibrary(home)
		for _, id := range must(library.IDs()) {
			must(library.Get(id))
		}
	}
	b.ReportMetric((heap()-before)/1000, "B/Mind")
	runtime.KeepAlive(library)
}

func BenchmarkGetAndRender(b *testing.B) {
	library := NewLibrary("starter/home")
	for b.Loop() {
		must(library.Get("luna")).Steady("Ada", 1000)
	}
}
