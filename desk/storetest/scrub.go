package storetest

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"minds/desk"
)

// Scrub checks that no deleted, replaced or removed value is left in the files
// under dir, after enough churn to have moved values between pages.
func Scrub(t *testing.T, store desk.Store, dir string) {
	s := subject{T: t, store: store, space: "mind/luna"}
	random := rand.New(rand.NewPCG(1, 2))
	value := func(word string) []byte {
		return []byte(word + strings.Repeat(" and so on", random.IntN(1<<random.IntN(10))) + word)
	}
	for range 10 {
		c := desk.Commit{Put: map[string][]byte{}, Append: map[string][][]byte{}}
		for range 50 {
			c.Put[fmt.Sprint("kept/", random.IntN(200))] = value("harmless")
			c.Put[fmt.Sprint("doomed/", random.IntN(200))] = value("zanzibar")
			c.Append["lines"] = append(c.Append["lines"], value("harmless"), value("zanzibar"))
		}
		s.commit(c)
	}
	s.equal(holds(s, dir, "zanzibar"), true)

	c := desk.Commit{Put: map[string][]byte{}, Remove: map[string][]string{}}
	for i, key := range s.keys(desk.Range{Prefix: "doomed/"}) {
		c.Put[key] = [][]byte{nil, []byte(strconv.Itoa(i))}[i%2]
	}
	ids, _ := s.read("lines", "", 0)
	for pair := range slices.Chunk(ids, 2) {
		c.Remove["lines"] = append(c.Remove["lines"], pair[1])
	}
	s.commit(c)
	s.ok(store.Scrub(t.Context()))
	s.equal(holds(s, dir, "zanzibar"), false)
	s.equal(holds(s, dir, "harmless"), true)
}

func holds(s subject, dir, word string) (found bool) {
	s.Helper()
	files := os.DirFS(dir)
	s.ok(fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		found = found || bytes.Contains(content, []byte(word))
		return err
	}))
	return found
}
