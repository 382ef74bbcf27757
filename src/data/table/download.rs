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
    Agent, Body, Proxy, ResponseExt,
    http::Response,
    tls::{self, PemItem, RootCerts, TlsConfig},
};
use xxhash_rust::xxh3::xxh3_128;

use super::{format::is_web_page, limits};
use crate::{Error, Result, basics::Progress};

struct Downloader {
    folder: PathBuf,
    /// The longest wait for a connection, or for the next bytes.
    timeout: Duration,
    max_bytes: u64,
    proxy: Option<Proxy>,
    roots: RootCerts,
}

/// The path of a whole copy of the URL's content, and why the server could not confirm that it is current, if so.
pub fn fetch(url: &str, progress: &dyn Progress) -> Result<(PathBuf, Option<String>)> {
    let cache = std::env::var_os("KSWEEP_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("ksweep")));
    let folder = cache.ok_or_else(|| Error::failure("there is no cache folder").help("name one in KSWEEP_CACHE"))?;
    let timeout = Duration::from_secs(30);
    let proxy = proxy_for(url);
    Downloader { folder, timeout, max_bytes: limits::DOWNLOAD_BYTES, proxy, roots: roots()? }.fetch(url, progress)
}

/// The proxy for the URL's scheme. ureq's own choice is the first variable that is set, whatever the scheme.
fn proxy_for(url: &str) -> Option<Proxy> {
    let variable = |name: &str| {
        let names = [name.to_lowercase(), name.to_uppercase()];
        names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    };
    let named = variable(&format!("{}_proxy", url.split_once(':')?.0)).or_else(|| variable("all_proxy"))?;
    let named = Proxy::new(&named).ok()?;
    let proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    let proxy = named.username().into_iter().fold(proxy, |proxy, name| proxy.username(name));
    let proxy = named.password().into_iter().fold(proxy, |proxy, password| proxy.password(password));
    let exceptions = variable("no_proxy").unwrap_or_default();
    exceptions.split(',').fold(proxy, |proxy, host| proxy.no_proxy(host.trim())).build().ok()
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
    fn fetch(&self, url: &str, progress: &dyn Progress) -> Result<(PathBuf, Option<String>)> {
        let path = self.folder.join(format!("{:032x}", xxh3_128(url.as_bytes())));
        let version_path = path.with_extension("version");
        let cached = cached_version(&path, &version_path);
        let fall_back = |cause: String, help: &str| match cached {
            Some(_) => Ok((path.clone(), Some(cause))),
            None => Err(Error::input(cause).help(help)),
        };
        let response = match self.ask(url, cached.as_deref()) {
            Ok(Some(response)) => response,
            Ok(None) => return Ok((path, None)),
            Err(error) if error.to_string().contains("UnknownIssuer") => {
                let help = "if your organisation signs its own certificates, name their PEM file in SSL_CERT_FILE";
                return fall_back(self.unreachable(&error), help);
            }
            Err(error) => return fall_back(self.unreachable(&error), "check the address and the connection"),
        };
        match response.status().as_u16() {
            200 => {}
            408 | 429 | 500.. => return fall_back(format!("answered {}", response.status()), "try again later"),
            _ => return Err(Error::input(format!("the server answered {}", response.status()))),
        }
        let version = version_of(&response);
        let (file, size) = self.receive(response, progress)?;
        let mut start = Vec::new();
        file.reopen()
            .and_then(|file| file.take(1024).read_to_end(&mut start))
            .map_err(|error| self.unwritable(error))?;
        if is_web_page(&start) {
            return fall_back("answered with a web page or XML".to_owned(), "give the address of the table itself");
        }
        // In this order, no version is ever left beside another's content.
        let _ = fs::remove_file(&version_path);
        file.persist(&path).map_err(|failure| self.unwritable(failure.error))?;
        fs::write(&version_path, format!("{size}\n{version}")).map_err(|error| self.unwritable(error))?;
        Ok((path, None))
    }

    /// The server's answer, or `None` if it has the version that is cached. `If-Modified-Since` is never sent, as a
    /// server takes an older file for unmodified.
    fn ask(&self, url: &str, cached: Option<&str>) -> Result<Option<Response<Body>>, ureq::Error> {
        let etag = cached.and_then(|version| version.lines().find_map(|line| line.strip_prefix("etag: ")));
        let response =
            etag.into_iter().fold(self.agent().get(url), |get, it| get.header("if-none-match", it)).call()?;
        let (Some(cached), version) = (cached, version_of(&response)) else { return Ok(Some(response)) };
        match response.status().as_u16() {
            304 if cached.lines().next() == version.lines().next() => Ok(None),
            304 => self.ask(url, None),
            200 if cached == version && version.contains("\nlast-modified: ") => Ok(None),
            _ => Ok(Some(response)),
        }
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
            .timeout_resolve(Some(self.timeout))
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout))
            .timeout_per_write(Some(self.timeout));
        config.build().into()
    }

    /// Writes the body to a file that is deleted unless it is kept.
    fn receive(&self, response: Response<Body>, progress: &dyn Progress) -> Result<(tempfile::NamedTempFile, u64)> {
        let promised = response.body().content_length().unwrap_or(0);
        if promised > self.max_bytes {
            return Err(limits::too_large(self.max_bytes));
        }
        let created = fs::create_dir_all(&self.folder).and_then(|()| tempfile::NamedTempFile::new_in(&self.folder));
        let mut file = created.map_err(|error| self.unwritable(error))?;
        progress.begin("Downloading", promised);
        let mut body = response.into_body().into_reader();
        let mut buffer = vec![0; 64 << 10];
        let mut size = 0;
        loop {
            let broke_off =
                |error| Error::input(format!("the download broke off after {size} bytes: {error}")).help("try again");
            let length = body.read(&mut buffer).map_err(broke_off)?;
            size += length as u64;
            if length == 0 {
                return file.as_file().sync_all().map(|()| (file, size)).map_err(|error| self.unwritable(error));
            } else if size > self.max_bytes {
                return Err(limits::too_large(self.max_bytes));
            }
            file.write_all(&buffer[..length]).map_err(|error| self.unwritable(error))?;
            progress.advance(length as u64);
        }
    }

    fn unreachable(&self, error: &ureq::Error) -> String {
        match error {
            ureq::Error::Timeout(_) => format!("did not respond in {} seconds", self.timeout.as_secs_f64()),
            // Its message would repeat the address, secrets and all.
            ureq::Error::BadUri(_) => "is not a valid address".to_owned(),
            _ => format!("cannot be reached ({error})"),
        }
    }

    fn unwritable(&self, error: io::Error) -> Error {
        Error::failure(format!("cannot be saved in {}: {error}", self.folder.display()))
            .help("name another folder in KSWEEP_CACHE")
    }
}

/// A hash of where any redirects led, then the headers that tell versions apart. The query is left out of the hash,
/// as a signed one differs each time.
fn version_of(response: &Response<Body>) -> String {
    let uri = response.get_uri();
    let place = xxh3_128(format!("{}{}", uri.authority().map_or("", |it| it.as_str()), uri.path()).as_bytes());
    let header = |name: &&str| Some(format!("{name}: {}\n", response.headers().get(*name)?.to_str().ok()?));
    format!("{place:032x}\n")
        + &["etag", "last-modified", "content-length"].iter().filter_map(header).collect::<String>()
}

/// The version that follows the size in its file; `None` unless a copy of that size is there.
fn cached_version(path: &Path, version_path: &Path) -> Option<String> {
    let text = fs::read_to_string(version_path).ok()?;
    let (size, version) = text.split_once('\n')?;
    (size.parse() == Ok(fs::metadata(path).ok()?.len())).then(|| version.to_owned())
}

#[cfg(test)]
mod tests {
    use std::{net::TcpListener, thread};

    use super::*;

    #[test]
    fn a_server_that_is_silent_or_sends_too_much_leaves_nothing() {
        let promises_too_much = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n";
        for (answer, milliseconds, cause) in [
            ("", 100, "did not respond"),
            (promises_too_much, 20_000, "limit"),
            ("HTTP/1.1 200 OK\r\n\r\n123456789", 20_000, "limit"),
        ] {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let cache = tempfile::tempdir().unwrap();
            let url = format!("http://{}/data.csv", listener.local_addr().unwrap());
            thread::spawn(move || {
                let mut socket = listener.accept()?.0;
                socket.read_exact(&mut [0]).and(socket.write_all(answer.as_bytes()))?;
                socket.read_to_end(&mut Vec::new())
            });
            let folder = cache.path().to_owned();
            let timeout = Duration::from_millis(milliseconds);
            let downloader = Downloader { folder, timeout, max_bytes: 8, proxy: None, roots: RootCerts::WebPki };
            let message = downloader.fetch(&url, &crate::basics::Silent).unwrap_err().to_string();
            assert!(message.contains(cause) && fs::read_dir(&cache).unwrap().count() == 0, "{message}");
        }
    }
}
