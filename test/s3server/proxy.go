package s3server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"
)

// tlsProxy terminates TLS in front of SeaweedFS. It counts writes, and can drop connections.
type tlsProxy struct {
	server    *httptest.Server
	forward   *httputil.ReverseProxy
	authority string
	failures  atomic.Int64
	writes    atomic.Int64
}

func startProxy(host, backend string) (*tlsProxy, error) {
	certificate, authority, err := issueCertificate(net.ParseIP(host))
	if err != nil {
		return nil, err
	}
	listener, err := listen(host)
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	// This kind of reverse proxy keeps the Host header, which a request's signature covers.
	p := &tlsProxy{authority: authority, forward: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: backend})}
	p.forward.ErrorLog = quiet
	p.forward.Transport = &http.Transport{MaxIdleConnsPerHost: 32, IdleConnTimeout: 10 * time.Second, DisableCompression: true}
	p.server = &httptest.Server{
		Listener: listener,
		Config:   &http.Server{Handler: p, ErrorLog: quiet, ReadHeaderTimeout: time.Minute},
		TLS:      &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
	}
	p.server.StartTLS()
	return p, nil
}

func (p *tlsProxy) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if p.failures.Load() > 0 {
		panic(http.ErrAbortHandler)
	}
	if request.Method == http.MethodPut || request.Method == http.MethodPost || request.Method == http.MethodDelete {
		p.writes.Add(1)
	}
	p.forward.ServeHTTP(response, request)
}

// Fail drops all connections to the proxy, including those in flight, until endOutage is called. It affects every
// user of the server.
func (s *Server) Fail() (endOutage func()) {
	s.proxy.failures.Add(1)
	s.proxy.server.CloseClientConnections()
	return sync.OnceFunc(func() { s.proxy.failures.Add(-1) })
}

// Writes returns how many PUT, POST and DELETE requests have passed the proxy.
func (s *Server) Writes() int64 { return s.proxy.writes.Load() }

// issueCertificate returns a certificate for an address, and the new CA that signed it, in PEM.
func issueCertificate(address net.IP) (tls.Certificate, string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, "", errors.WithStack(err)
	}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(7*24*time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "s3server CA"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	root, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, "", errors.WithStack(err)
	}
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "s3server"}, NotBefore: from, NotAfter: until,
		IPAddresses: []net.IP{address}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, authority, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key},
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root})), errors.WithStack(err)
}
