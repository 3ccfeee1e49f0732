package natstest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// Certificate makes a self-signed certificate for loopback, good for a server
// and a client, as cert.pem and key.pem in dir. It returns the path of the first,
// and the configuration of a server that uses it and trusts it in clients.
func Certificate(dir string) (string, *tls.Config, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", nil, err
	}
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.ParseIP(loopback)}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	template.Subject.CommonName = "loopback"
	cert, err1 := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, err2 := x509.MarshalPKCS8PrivateKey(private)
	certPEM, keyPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	pair, err3 := tls.X509KeyPair(certPEM, keyPEM)

	config := &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS13}
	config.ClientCAs.AppendCertsFromPEM(certPEM)
	path := filepath.Join(dir, "cert.pem")
	return path, config, errors.Join(err1, err2, err3, os.WriteFile(path, certPEM, 0o600), os.WriteFile(filepath.Join(dir, "key.pem"), keyPEM, 0o600))
}
