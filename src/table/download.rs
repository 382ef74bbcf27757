//! Downloads a URL into the user's cache.
//!
//! A copy gets its name only once it is whole, and the server is asked each time whether it still holds.
//! So a broken download leaves nothing behind, and a changed file is noticed.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use ureq::{
    Agent, Body,
    http::Response,
    tls::{self, PemItem, RootCerts, TlsConfig},
};
use xxhash_rust::xxh3::xxh3_128;

use super::limits;
use crate::{Error, Result, basics::Progress};

/// Each header by which a server names a version, and the one that asks whether it is still the newest.
const VALIDATORS: [(&str, &str); 2] = [("etag", "if-none-match"), ("last-modified", "if-modified-since")];

/// A whole copy of a URL's content.
#[derive(Debug)]
pub struct Copy {
    pub path: PathBuf,
    /// Why the server could not say whether the copy is current, if it could not.
    pub unchecked: Option<String>,
}

struct Downloader {
    folder: PathBuf,
    /// The longest wait for a connection, or for the next bytes.
    patience: Duration,
    most_bytes: u64,
    proxy: Option<ureq::Proxy>,
    roots: RootCerts,
}

pub fn fetch(url: &str, progress: &dyn Progress) -> Result<Copy> {
    let cache = std::env::var_os("KSWEEP_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("ksweep")));
    let folder = cache.ok_or_else(|| Error::failure("there is no cache folder").help("name one in KSWEEP_CACHE"))?;
    let (patience, proxy) = (Duration::from_secs(30), ureq::Proxy::try_from_env());
    Downloader { folder, patience, most_bytes: limits::DOWNLOAD_BYTES, proxy, roots: roots()? }.fetch(url, progress)
}

/// The authorities that are trusted: Mozilla's, unless the user's organisation has its own.
fn roots() -> Result<RootCerts> {
    let Some(path) = std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else {
        return Ok(RootCerts::WebPki);
    };
    let unreadable =
        |error| Error::input(format!("SSL_CERT_FILE is {}, which cannot be read: {error}", path.display()));
    let pem = fs::read(&path).map_err(unreadable)?;
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    Ok(tls::parse_pem(&pem).filter_map(certificate).into())
}

impl Downloader {
    fn fetch(&self, url: &str, progress: &dyn Progress) -> Result<Copy> {
        let path = self.folder.join(format!("{:032x}", xxh3_128(url.as_bytes())));
        let version_path = path.with_extension("version");
        let version = cached_version(&path, &version_path);
        let mut request = self.agent().get(url);
        for (name, value) in version.iter().flat_map(|text| text.lines()).filter_map(|line| line.split_once(": ")) {
            request = request.header(name, value);
        }
        let response = match request.call() {
            Ok(response) if response.status() == 304 && version.is_some() => return Ok(Copy { path, unchecked: None }),
            Ok(response) if response.status() == 200 => response,
            Ok(response) => return Err(Error::input(format!("the server answered {}", response.status()))),
            Err(error) if version.is_some() => return Ok(Copy { path, unchecked: Some(self.unreachable(&error)) }),
            Err(error) => {
                let cause = self.unreachable(&error);
                let help = if cause.contains("UnknownIssuer") {
                    "if your organisation signs its own certificates, name their PEM file in SSL_CERT_FILE"
                } else {
                    "check the address and the connection"
                };
                return Err(Error::input(cause).help(help));
            }
        };
        let validators: String = (VALIDATORS.iter())
            .filter_map(|(given, asked)| Some(format!("{asked}: {}\n", response.headers().get(*given)?.to_str().ok()?)))
            .collect();
        let (file, size) = self.receive(response, progress)?;
        // In this order, no version is ever left beside another's content.
        let _ = fs::remove_file(&version_path);
        file.persist(&path).map_err(|failure| self.unwritable(&failure.error))?;
        fs::write(&version_path, format!("{size}\n{validators}")).map_err(|error| self.unwritable(&error))?;
        Ok(Copy { path, unchecked: None })
    }

    fn agent(&self) -> Agent {
        #[allow(deprecated, reason = "the provider that replaces ring takes minutes to build")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().root_certs(self.roots.clone()).unversioned_rustls_crypto_provider(crypto);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("ksweep/", env!("CARGO_PKG_VERSION")))
            .proxy(self.proxy.clone())
            .http_status_as_error(false)
            .timeout_resolve(Some(self.patience))
            .timeout_connect(Some(self.patience))
            .timeout_per_read(Some(self.patience))
            .timeout_per_write(Some(self.patience));
        config.build().into()
    }

    /// Writes the body to a file that is deleted unless it is kept.
    fn receive(&self, response: Response<Body>, progress: &dyn Progress) -> Result<(tempfile::NamedTempFile, u64)> {
        let promised = response.body().content_length().unwrap_or(0);
        if promised > self.most_bytes {
            return Err(limits::too_large(self.most_bytes));
        }
        let created = fs::create_dir_all(&self.folder).and_then(|()| tempfile::NamedTempFile::new_in(&self.folder));
        let mut file = created.map_err(|error| self.unwritable(&error))?;
        progress.begin("Downloading", promised);
        let mut body = response.into_body().into_reader();
        let (mut buffer, mut size) = (vec![0; 64 << 10], 0);
        loop {
            let broke_off =
                |error| Error::input(format!("the download broke off after {size} bytes: {error}")).help("try again");
            let length = body.read(&mut buffer).map_err(broke_off)?;
            size += length as u64;
            if length == 0 {
                return file.as_file().sync_all().map(|()| (file, size)).map_err(|error| self.unwritable(&error));
            } else if size > self.most_bytes {
                return Err(limits::too_large(self.most_bytes));
            }
            file.write_all(&buffer[..length]).map_err(|error| self.unwritable(&error))?;
            progress.advance(length as u64);
        }
    }

    fn unreachable(&self, error: &ureq::Error) -> String {
        match error {
            ureq::Error::Timeout(_) => format!("gave no answer in {} seconds", self.patience.as_secs_f64()),
            // Its message would repeat the address, secrets and all.
            ureq::Error::BadUri(_) => "is no valid address".to_owned(),
            _ => format!("cannot be reached ({error})"),
        }
    }

    fn unwritable(&self, error: &io::Error) -> Error {
        Error::failure(format!("cannot be saved in {}: {error}", self.folder.display()))
            .help("name another folder in KSWEEP_CACHE")
    }
}

/// The copy's size on a line, then its validators; `None` unless a copy of that size is there.
fn cached_version(path: &Path, version_path: &Path) -> Option<String> {
    let version = fs::read_to_string(version_path).ok()?;
    (version.lines().next()?.parse() == Ok(fs::metadata(path).ok()?.len())).then_some(version)
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        net::TcpListener,
        thread::{self, JoinHandle},
    };

    use super::*;
    use crate::basics::Silent;

    const WHOLE: &str = "HTTP/1.1 200 OK\r\nETag: \"1\"\r\nContent-Length: 8\r\n\r\nx,y\n1,2\n";
    const CUT_SHORT: &str = "HTTP/1.1 200 OK\r\nETag: \"2\"\r\nContent-Length: 80\r\n\r\nx,y\n3,";
    /// Not an answer: the server waits until the client hangs up.
    const SILENCE: &str = "";
    const NONSENSE: &str = "?\r\n\r\n";

    /// A server on loopback that gives these answers in turn, and then the requests that it got.
    fn serve(answers: &'static [&'static str]) -> (String, JoinHandle<Vec<String>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/data.csv", listener.local_addr().unwrap());
        let reply = move |answer: &&str| {
            let (mut socket, _) = listener.accept().unwrap();
            let lines = BufReader::new(&socket).lines().map(Result::unwrap);
            let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
            socket.write_all(answer.as_bytes()).unwrap();
            if *answer == SILENCE {
                let _ = socket.read(&mut [0]);
            }
            request
        };
        (url, thread::spawn(move || answers.iter().map(reply).collect()))
    }

    fn downloader(folder: &tempfile::TempDir) -> Downloader {
        let (folder, patience) = (folder.path().to_owned(), Duration::from_secs(20));
        Downloader { folder, patience, most_bytes: 100, proxy: None, roots: RootCerts::WebPki }
    }

    #[test]
    fn a_copy_is_used_while_the_server_vouches_for_it_or_cannot_answer() {
        let folder = tempfile::tempdir().unwrap();
        let (url, server) = serve(&[WHOLE, "HTTP/1.1 304 Not Modified\r\n\r\n", CUT_SHORT, NONSENSE]);
        let fetch = || downloader(&folder).fetch(&url, &Silent);
        assert_eq!(fetch().unwrap().unchecked, None);
        assert_eq!(fetch().unwrap().unchecked, None);
        assert!(fetch().unwrap_err().to_string().contains("broke off"));
        let copy = fetch().unwrap();
        assert!(copy.unchecked.is_some());
        assert_eq!(fs::read_to_string(copy.path).unwrap(), "x,y\n1,2\n");
        assert!(server.join().unwrap()[1..].iter().all(|request| request.contains("if-none-match: \"1\"")));
    }

    #[test]
    fn a_failed_download_leaves_nothing() {
        const PROMISES_TOO_MUCH: &str = "HTTP/1.1 200 OK\r\nContent-Length: 101\r\n\r\n";
        const SENDS_TOO_MUCH: &str = "HTTP/1.1 200 OK\r\n\r\n\
            0123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789 and more";
        let folder = tempfile::tempdir().unwrap();
        let (url, _server) = serve(&[CUT_SHORT, "HTTP/1.1 404 Not Found\r\n\r\n", PROMISES_TOO_MUCH, SENDS_TOO_MUCH]);
        for cause in ["broke off", "404", "limit", "limit"] {
            let message = downloader(&folder).fetch(&url, &Silent).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        }
    }

    #[test]
    fn a_silent_server_is_given_up_on() {
        let folder = tempfile::tempdir().unwrap();
        let (url, _server) = serve(&[SILENCE]);
        let impatient = Downloader { patience: Duration::from_millis(100), ..downloader(&folder) };
        assert!(impatient.fetch(&url, &Silent).unwrap_err().to_string().contains("no answer"));
    }

    #[test]
    fn a_copy_that_was_damaged_is_fetched_again() {
        let folder = tempfile::tempdir().unwrap();
        let (url, server) = serve(&[WHOLE, WHOLE]);
        let fetch = || downloader(&folder).fetch(&url, &Silent).unwrap().path;
        fs::write(fetch(), "x,y\n").unwrap();
        assert_eq!(fs::read_to_string(fetch()).unwrap(), "x,y\n1,2\n");
        assert!(!server.join().unwrap()[1].contains("if-none-match"));
    }
}
