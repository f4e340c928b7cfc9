package config

import (
	"slices"
	"strings"
)

// Access says whose messages a connection takes. With no lists it takes those
// of everyone who shares a room with a Mind.
type Access struct {
	Allow AccessList `json:"allow,omitzero" jsonschema:"If anything is listed, only those who match an entry are heard."`
	Block AccessList `json:"block,omitzero" jsonschema:"Those who match an entry are never heard, even if they are allowed."`
}

// AccessList names people singly or in groups.
type AccessList struct {
	People  []string `json:"people,omitempty" jsonschema:"User ids."`
	Roles   []string `json:"roles,omitempty" jsonschema:"Roles that people hold."`
	Servers []string `json:"servers,omitempty" jsonschema:"Discord server ids, or Matrix homeserver names."`
}

// Admits reports whether someone may be heard. Ids are the network's own; a
// list may also spell them as the host prints them, after "discord:" or "matrix:".
func (a Access) Admits(person string, roles, servers []string) bool {
	if a.Block.matches(person, roles, servers) {
		return false
	}
	everyone := len(a.Allow.People)+len(a.Allow.Roles)+len(a.Allow.Servers) == 0
	return everyone || a.Allow.matches(person, roles, servers)
}

func (l AccessList) matches(person string, roles, servers []string) bool {
	return listsAny(l.People, person) || listsAny(l.Roles, roles...) || listsAny(l.Servers, servers...)
}

func listsAny(list []string, ids ...string) bool {
	return slices.ContainsFunc(list, func(entry string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(bareID(entry), bareID(id)) })
	})
}

// bareID is an id without the network's name before it.
func bareID(id string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(id), "discord:"), "matrix:")
}
