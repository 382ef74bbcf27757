//! URLs, served from this machine.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Output,
    sync::Arc,
    thread::{self, JoinHandle},
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivatePkcs8KeyDer};

use super::forms::xlsx;
use crate::common::Sandbox;

/// Answers so many connections with a workbook, each through what `wrap` makes of it, and then closes its port.
fn serve<S: Read + Write>(count: usize, wrap: impl Fn(TcpStream) -> S + Send + 'static) -> (u16, JoinHandle<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let answer = |mut stream: S| {
        if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty()) {
            let body = xlsx(&["Sales"]);
            write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).and_then(|()| stream.flush()).unwrap();
        }
    };
    (port, thread::spawn(move || listener.incoming().take(count).map(Result::unwrap).map(wrap).for_each(answer)))
}

/// Runs ksweep with no proxy and a cache of its own.
fn ksweep(sandbox: &Sandbox, args: &[&str], variables: &[(&str, &str)]) -> (bool, String) {
    let mut command = sandbox.command(args);
    command.env_clear().env("KSWEEP_CACHE", sandbox.path("cache")).envs(variables.iter().copied());
    let Output { status, stdout, stderr } = command.output().unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[track_caller]
fn assert_says((succeeded, text): (bool, String), should_succeed: bool, words: &str) {
    assert!(succeeded == should_succeed && text.contains(words) && !text.contains("hidden"), "{text}");
}

#[test]
fn a_url_is_read_like_a_file_and_an_unchecked_copy_is_reported() {
    let (sandbox, (port, server)) = (Sandbox::new(), serve(2, |socket| socket));
    let url = &format!("http://127.0.0.1:{port}/files/sales.xlsx?key=hidden");
    assert!(ksweep(&sandbox, &["init", url, "--target", "y"], &[]).0);
    assert_says(ksweep(&sandbox, &["check", "sales.toml"], &[]), true, "3 read");
    server.join().unwrap();

    let fit = ["sales.toml", "--set", "cv.folds=0", "--set", "search={k=1}", "--set", "split.test=0"];
    assert_says(ksweep(&sandbox, &fit, &[]), true, "earlier download");
    assert_says(ksweep(&sandbox, &["predict", "reports/sales/model.ksweep", url], &[]), true, "earlier download");
}

#[test]
fn https_needs_a_trusted_certificate_for_the_host() {
    let sandbox = Sandbox::new();
    let init = |host: &str, variables: &[(&str, &str)]| {
        let made = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
        std::fs::write(sandbox.path("roots.pem"), made.cert.pem()).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into();
        #[allow(deprecated, reason = "it takes the one provider that is built")]
        let config = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![made.cert.into()], key);
        let config = Arc::new(config.unwrap());
        let (port, _) =
            serve(1, move |socket| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket));
        ksweep(&sandbox, &["init", &format!("https://127.0.0.1:{port}/sales.xlsx"), "--target", "y"], variables)
    };
    let trusted = [("SSL_CERT_FILE", "roots.pem")];
    assert_says(init("127.0.0.1", &[]), false, "SSL_CERT_FILE");
    assert_says(init("other.example", &trusted), false, "not valid for name");
    assert_says(init("127.0.0.1", &[("SSL_CERT_FILE", "absent.pem")]), false, "absent.pem");
    assert_says(init("127.0.0.1", &trusted), true, "sales.toml");
}
