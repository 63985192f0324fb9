package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultAddress is where a Server listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:8080"

// minToken is the length of the shortest token.
const minToken = 16

// Options say where a Server listens, and whom it lets in.
type Options struct {
	Address           string   // HOST:PORT; any but a loopback address needs a Token
	Token             string   // the same on all workers of a site
	CertFile, KeyFile string   // both for TLS, or neither
	Advertise         string   // the URL at which other workers reach this one; by default, made from Address
	Hosts             []string // further names and addresses by which clients reach it
	Log               *slog.Logger
}

// A Server has a port, and serves on it once it is given a Site and a Worker.
type Server struct {
	options  Options
	listener net.Listener
	url      string
	hosts    []string
	tls      *tls.Config // nil for plain HTTP
}

// Check returns the first option that is wrong, by its name on the command line, and why. It looks no name up.
func (o Options) Check() (option string, err error) {
	address := cmp.Or(o.Address, DefaultAddress)
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	advertised, _ := url.Parse(o.Advertise)
	switch ip := net.ParseIP(host); {
	case err != nil:
		return "listen", fmt.Errorf("it should be like %s, with a port up to 65535", DefaultAddress)
	case o.Token == "" && (host == "" || ip != nil && !ip.IsLoopback()):
		return "listen", needsToken(address)
	case o.Token != "" && len(o.Token) < minToken:
		return "token", fmt.Errorf("the token must have at least %d characters: openssl rand -hex 16 makes one", minToken)
	case strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "token", errors.New("the token may hold only ASCII letters, digits and punctuation")
	case o.CertFile != "" && o.KeyFile == "":
		return "tls-cert", errors.New("TLS needs both a certificate and its key")
	case o.CertFile == "" && o.KeyFile != "":
		return "tls-key", errors.New("TLS needs both a key and its certificate")
	case o.Advertise != "" && (advertised == nil || advertised.Host == "" ||
		!slices.Contains([]string{"http://" + advertised.Host, "https://" + advertised.Host}, strings.TrimSuffix(o.Advertise, "/"))):
		return "advertise", errors.New("it must be an http or https URL of a host and port, with no login or path")
	}
	return "", nil
}

func needsToken(address string) error {
	return fmt.Errorf("%s is not a loopback address, so it needs a token", address)
}

// Listen checks the options and takes the port.
func Listen(o Options) (*Server, error) {
	o.Address, o.Log = cmp.Or(o.Address, DefaultAddress), cmp.Or(o.Log, slog.Default())
	if option, err := o.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	address, err := net.ResolveTCPAddr("tcp", o.Address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", o.Address, err)
	} else if o.Token == "" && !address.IP.IsLoopback() {
		return nil, needsToken(o.Address)
	}
	s := &Server{options: o, url: strings.TrimSuffix(o.Advertise, "/")}
	own := url.URL{Scheme: "http"}
	if o.CertFile != "" {
		own.Scheme = "https"
		if s.tls, err = loadTLS(o.CertFile, o.KeyFile); err != nil {
			return nil, err
		}
	}
	host := hostOf(o.Address)
	if address.IP == nil || address.IP.IsUnspecified() {
		if host, err = os.Hostname(); err != nil {
			return nil, err
		}
	}
	s.hosts = []string{"localhost", hostOf(host), hostOf(o.Address)}
	for _, host := range o.Hosts {
		s.hosts = append(s.hosts, hostOf(host))
	}
	if _, advertised, ok := strings.Cut(s.url, "://"); ok {
		s.hosts = append(s.hosts, hostOf(advertised))
	}
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, err
	}
	if s.tls == nil && !address.IP.IsLoopback() {
		o.Log.Warn("without TLS, the token, the pictures and new cameras' passwords cross the network unencrypted")
	}
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	own.Host = net.JoinHostPort(host, port)
	s.url = cmp.Or(s.url, own.String())
	return s, nil
}

// loadTLS serves both ways: other workers are trusted if the system trusts them, or if the certificate's file does.
func loadTLS(certFile, keyFile string) (*tls.Config, error) {
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("loading the TLS certificate: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	for _, der := range pair.Certificate {
		cert, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, fmt.Errorf("loading the TLS certificate: %w", err)
		}
		roots.AddCert(cert)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: roots}, nil
}

// hostOf leaves out a port, and what does not tell hosts apart.
func hostOf(address string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: address}).Hostname(), "."))
}

// URL is where browsers and other workers reach the Server.
func (s *Server) URL() string { return s.url }

// Close gives up the port. Serve does so itself.
func (s *Server) Close() error { return s.listener.Close() }

// Serve answers requests until ctx ends, and then returns nil.
func (s *Server) Serve(ctx context.Context, site Site, worker Worker) error {
	requests, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(errStopping)
	server := &http.Server{
		Handler:           s.handler(site, worker),
		TLSConfig:         s.tls.Clone(),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ErrorLog:          slog.NewLogLogger(s.options.Log.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    32 << 10,
	}
	failed := make(chan error, 1)
	go func() {
		if s.tls != nil {
			failed <- server.ServeTLS(s.listener, "", "")
		} else {
			failed <- server.Serve(s.listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	stop(errStopping)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // what is left after that is cut off
	_ = server.Close()
	return nil
}
