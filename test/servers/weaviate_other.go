//go:build !linux

package servers

import (
	"errors"
	"net"
)

func (*WeaviateServer) isolate(string, *net.TCPListener) error {
	return errors.New("keeping Weaviate off the network needs Linux: run this in a container or a virtual machine")
}
