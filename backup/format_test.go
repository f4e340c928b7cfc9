package backup

import (
	"bytes"
	"testing"
)

func FuzzScan(f *testing.F) {
	f.Add([]byte(`{"space":"mind/luna"}` + "\n" + `{"record":{"id":"a"},"value":"AAAAAA=="}` + "\n"))
	f.Fuzz(func(t *testing.T, lines []byte) {
		var file bytes.Buffer
		out := newEncoder(&file)
		_ = out.line(header{Version: formatVersion})
		_, _ = out.gzip.Write(lines)
		out.sum.Write(lines)
		_ = out.finish()
		_, _ = scan(&file, func(_ string, it item) error {
			if it.Record != nil && len(it.Value) > 0 && 4*len(it.record().Vector) != len(it.Value) {
				t.Error("a vector lost bytes")
			}
			return nil
		})
	})
}
