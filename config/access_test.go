package config

import "testing"

func TestAccessAdmits(t *testing.T) {
	for name, c := range map[string]struct {
		access Access
		want   bool
	}{
		"no lists":           {Access{}, true},
		"allowed by role":    {Access{Allow: AccessList{People: []string{"2"}, Roles: []string{"10"}}}, true},
		"allowed by server":  {Access{Allow: AccessList{Servers: []string{"Example.org"}}}, true},
		"not allowed":        {Access{Allow: AccessList{People: []string{"2"}}}, false},
		"blocked by host id": {Access{Block: AccessList{People: []string{"discord:1"}}}, false},
		"block beats allow":  {Access{Allow: AccessList{People: []string{"1"}}, Block: AccessList{Roles: []string{"10"}}}, false},
		"another blocked":    {Access{Block: AccessList{People: []string{"10"}}}, true},
	} {
		if got := c.access.Admits("1", []string{"10"}, []string{"example.org"}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
