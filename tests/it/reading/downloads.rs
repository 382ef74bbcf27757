//! URLs, served from this machine.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Output,
    sync::Arc,
    thread::{self, JoinHandle},
};

use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivatePkcs8KeyDer};

use super::formats::xlsx;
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

/// A server that gives these answers in turn, and then the requests that it got.
fn scripted(answers: Vec<String>) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let reply = move |answer: String| {
        let (mut socket, _) = listener.accept().unwrap();
        let lines = BufReader::new(&socket).lines().map(Result::unwrap);
        let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        socket.write_all(answer.as_bytes()).unwrap();
        request
    };
    (address, thread::spawn(move || answers.into_iter().map(reply).collect()))
}

fn answer(status: &str, header: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nConnection: close\r\n{header}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

fn rows(count: usize, header: &str) -> String {
    answer("200 OK", header, &super::column(&vec!["1.5"; count]))
}

/// Checks an experiment on the data at this address.
fn check(sandbox: &Sandbox, address: &str, variables: &[(&str, &str)]) -> (bool, String) {
    let data = format!("data = {{ path = '{address}/data.csv', target = 'y' }}");
    sandbox.write("e.toml", format!("{data}\ncv.folds = 0\nsearch.k = 1\nsplit.test = 0\n"));
    ksweep(sandbox, &["check", "e.toml"], variables)
}

const ETAG: &str = "ETag: \"1\"";

#[test]
fn a_good_copy_outlasts_a_server_s_troubles() {
    let steps = [
        (answer("503 Busy", ETAG, ""), false, "503"),
        (answer("200 OK", ETAG, "<html>Sign in</html>"), false, "web page"),
        (rows(4, ETAG), true, "4 read"),
        (answer("429 Slow down", ETAG, ""), true, "earlier download"),
        (answer("502 Bad gateway", ETAG, ""), true, "earlier download"),
        (answer("200 OK", "ETag: \"2\"", "\n<!DOCTYPE html>"), true, "earlier download"),
        ("?\r\n\r\n".to_owned(), true, "earlier download"),
        (rows(9, "ETag: \"3\"").replace("1.5,b\n", ""), false, "broke off"),
        (answer("404 Not found", ETAG, ""), false, "404"),
        (answer("304 Not modified", ETAG, ""), true, "4 read"),
    ];
    let (sandbox, (address, server)) = (Sandbox::new(), scripted(steps.iter().map(|step| step.0.clone()).collect()));
    steps.iter().for_each(|(_, succeeds, words)| assert_says(check(&sandbox, &address, &[]), *succeeds, words));
    assert!(server.join().unwrap()[3..].iter().all(|request| request.contains("if-none-match: \"1\"")));
}

#[test]
fn a_copy_is_current_only_if_it_is_whole_and_the_same_file() {
    let to = |name: &str| answer("302 Found", &format!("Location: /{name}.csv"), "");
    let dated = |count, year| rows(count, &format!("Last-Modified: Mon, 01 Jan {year} 00:00:00 GMT"));
    // The second is not read, as its headers are those of the copy.
    let by_date = [to("a"), dated(4, 2024), to("a"), dated(4, 2024).replace("x,y", "x,z"), to("b"), dated(5, 2001)];
    let by_etag = [to("c"), rows(6, ETAG), to("d"), answer("304 Not modified", ETAG, ""), to("d"), rows(7, ETAG)];
    let (sandbox, (address, server)) = (Sandbox::new(), scripted([&by_date[..], &by_etag, &[rows(8, ETAG)]].concat()));
    [4, 4, 5, 6, 7]
        .iter()
        .for_each(|count| assert_says(check(&sandbox, &address, &[]), true, &format!("{count} read")));

    let files = sandbox.path("cache").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_none()).for_each(|copy| std::fs::write(copy, "x,y\n").unwrap());
    assert_says(check(&sandbox, &address, &[]), true, "8 read");
    let requests = server.join().unwrap();
    assert!(!requests[12].contains("if-none-match") && !requests.concat().contains("if-modified-since"));
}

#[test]
fn the_proxy_is_the_one_for_the_url_s_scheme() {
    let (sandbox, (address, _server)) = (Sandbox::new(), scripted(vec![rows(4, ETAG), rows(5, ETAG)]));
    let (proxy, requests) = scripted(vec![answer("403 Forbidden", ETAG, "")]);
    assert_says(check(&sandbox, &address, &[("http_proxy", &proxy), ("HTTPS_PROXY", &address)]), false, "403");
    assert!(requests.join().unwrap()[0].contains(address.trim_start_matches("http://")));

    let (proxy, _requests) = scripted(vec![answer("403 Forbidden", ETAG, "")]);
    assert_says(check(&sandbox, &address, &[("HTTPS_PROXY", &proxy)]), true, "4 read");
    assert_says(check(&sandbox, &address, &[("ALL_PROXY", &proxy), ("NO_PROXY", "a.test, 127.0.0.1")]), true, "5 read");
}
