package config

import (
	"cmp"
	"errors"
	"regexp"
)

// Weaviate is the server that keeps memories in place of the embedded store.
type Weaviate struct {
	URL        string `json:"url" jsonschema:"The server's address, such as http://127.0.0.1:8080."`
	Key        Secret `json:"key,omitempty" jsonschema:"An API key that may read, write and create collections."`
	Collection string `json:"collection,omitempty" jsonschema:"The collection to use, so that several homes can share a server. The default is Minds."`
}

// Check implements Checked.
func (w *Weaviate) Check() error {
	w.Collection = cmp.Or(w.Collection, "Minds")
	var misnamed error
	if ok, _ := regexp.MatchString(`^[A-Z][0-9A-Za-z_]{0,99}$`, w.Collection); !ok {
		misnamed = Invalid("collection", "%q must be a capital letter and then up to 99 letters, digits or _", w.Collection)
	}
	return errors.Join(checkServiceURL("url", w.URL, "http://127.0.0.1:8080"), misnamed)
}
