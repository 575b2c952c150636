//! Where the server is, and the credentials that open it.

use std::fmt;
use std::path::PathBuf;

use async_nats::{ConnectOptions, ServerAddr};
use cairn_core::{Error, Result, require};
use cairn_io::SERVER_SCHEMES;
use percent_encoding::percent_decode_str;

/// A server with its secrets. It has no `Debug`, and is displayed without them.
pub struct Address {
    server: ServerAddr,
    login: Option<Login>,
    /// The text of a `.creds` file.
    credentials: Option<String>,
    nkey: Option<String>,
    authority: Option<PathBuf>,
    /// A client certificate and its key.
    identity: Option<[PathBuf; 2]>,
}

#[cfg_attr(test, derive(Debug, PartialEq))]
enum Login {
    Password { user: String, password: String },
    Token(String),
}

impl Address {
    /// Reads a URL, and the `NATS_` variables that NATS's own tools read.
    pub fn new(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
        let file = |name: &str| -> Result<Option<(PathBuf, String)>> {
            let Some(path) = variable(name).map(PathBuf::from) else { return Ok(None) };
            // The value is not shown: it may be the secret itself, given by mistake for its path.
            let text = std::fs::read_to_string(&path).map_err(|cause| {
                Error::input(format!("cannot read the file that {name} names: {cause}"))
            })?;
            Ok(Some((path, text)))
        };
        let (server, login) = split(url)?;
        let login = match (login, variable("NATS_USER"), variable("NATS_PASSWORD")) {
            (Some(Login::Token(user)), _, Some(password)) | (None, Some(user), Some(password)) => {
                Some(Login::Password { user, password })
            }
            (Some(login), ..) => Some(login),
            (None, user, None) => variable("NATS_TOKEN").or(user).map(Login::Token),
            (None, None, Some(_)) => return Err(Error::input("NATS_PASSWORD needs NATS_USER")),
        };
        let identity = match (file("NATS_CERT")?, file("NATS_KEY")?) {
            (Some((certificate, _)), Some((key, _))) => Some([certificate, key]),
            (None, None) => None,
            _ => return Err(Error::input("set both NATS_CERT and NATS_KEY, or neither")),
        };
        Ok(Self {
            server,
            login,
            credentials: file("NATS_CREDS")?.map(|(_, text)| text),
            nkey: file("NATS_NKEY")?.map(|(_, text)| seed_in(&text)).transpose()?,
            authority: file("NATS_CA")?.map(|(path, _)| path),
            identity,
        })
    }

    pub(super) fn server(&self) -> &ServerAddr {
        &self.server
    }

    pub(super) fn wants_tls(&self) -> bool {
        self.server.tls_required() || self.authority.is_some() || self.identity.is_some()
    }

    pub(super) fn has_credentials(&self) -> bool {
        self.login.is_some() || self.credentials.is_some() || self.nkey.is_some()
    }

    pub(super) fn options(&self) -> Result<ConnectOptions> {
        let mut options = match &self.login {
            Some(Login::Password { user, password }) => {
                ConnectOptions::with_user_and_password(user.clone(), password.clone())
            }
            Some(Login::Token(token)) => ConnectOptions::with_token(token.clone()),
            None => ConnectOptions::new(),
        };
        if let Some(text) = &self.credentials {
            let malformed = |_| Error::input("NATS_CREDS names a file that is no .creds file");
            options = options.credentials(text).map_err(malformed)?;
        }
        if let Some(seed) = &self.nkey {
            options = options.nkey(seed.clone());
        }
        if let Some(path) = &self.authority {
            options = options.add_root_certificates(path.clone());
        }
        if let Some([certificate, key]) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key);
        }
        // Whoever names a certificate does not want to fall back on plain text.
        Ok(options.require_tls(self.authority.is_some() || self.identity.is_some()))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, host, port) = (self.server.scheme(), self.server.host(), self.server.port());
        if host.contains(':') {
            write!(f, "{scheme}://[{host}]:{port}")
        } else {
            write!(f, "{scheme}://{host}:{port}")
        }
    }
}

/// No error quotes the URL, since a slip can put a password anywhere in it.
fn split(url: &str) -> Result<(ServerAddr, Option<Login>)> {
    const FORM: &str = "a cluster has one server, given as nats://HOST:PORT or tls://HOST:PORT, \
        with any USER:PASSWORD@ or TOKEN@ before the host";
    let url = url.trim();
    let scheme = SERVER_SCHEMES.into_iter().find(|scheme| url.starts_with(scheme));
    let rest = &url[scheme.map_or(0, str::len)..];
    let (secret, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let place = place.trim_end_matches('/');
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-_:[]".contains(c);
    require!(!place.is_empty() && place.chars().all(is_plain) && !secret.contains("://"), "{FORM}");
    let server: ServerAddr = format!("{}{place}", scheme.unwrap_or(SERVER_SCHEMES[0]))
        .parse()
        .map_err(|_| Error::input(FORM))?;
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let login = match secret.split_once(':') {
        Some((user, password)) => {
            Some(Login::Password { user: decoded(user), password: decoded(password) })
        }
        None => (!secret.is_empty()).then(|| Login::Token(decoded(secret))),
    };
    Ok((server, login))
}

fn seed_in(text: &str) -> Result<String> {
    let seed = text.lines().map(str::trim).find(|line| line.starts_with("SU"));
    seed.map(String::from).ok_or_else(|| Error::input("NATS_NKEY names a file with no user's seed"))
}

#[cfg(test)]
mod tests {
    use cairn_io::hide_secrets;
    use cairn_testkit::cases;
    use proptest::prelude::*;

    use super::*;

    fn address(url: &str, variables: &[(&str, &str)]) -> Result<Address> {
        Address::new(url, |name| variables.iter().find(|v| v.0 == name).map(|v| v.1.to_owned()))
    }

    fn password(user: &str, password: &str) -> Option<Login> {
        Some(Login::Password { user: user.into(), password: password.into() })
    }

    #[test]
    fn urls_are_shown_in_full_but_for_their_secrets() {
        for (url, shown, login) in [
            ("nats://box:4333", "nats://box:4333", None),
            ("box", "nats://box:4222", None),
            ("tls://[::1]:5/", "tls://[::1]:5", None),
            ("nats://ann:p@s/s%3A@box", "nats://box:4222", password("ann", "p@s/s:")),
            ("nats://abc@box", "nats://box:4222", Some(Login::Token("abc".into()))),
        ] {
            let address = address(url, &[]).unwrap();
            assert_eq!((address.to_string().as_str(), address.login), (shown, login));
        }
        for url in ["", "nats://", "ws://box", "nats://a,nats://b", "box:99999", "http://a:b@c"] {
            assert!(address(url, &[]).is_err(), "{url}");
        }
    }

    #[test]
    fn variables_fill_in_what_the_url_leaves_out() {
        let both = [("NATS_USER", "ann"), ("NATS_PASSWORD", "x")];
        assert_eq!(address("box", &both).unwrap().login, password("ann", "x"));
        assert_eq!(address("bo@box", &both).unwrap().login, password("bo", "x"));
        assert_eq!(address("bo:y@box", &both).unwrap().login, password("bo", "y"));
        assert!(address("box", &both[1..]).is_err());
        let error = address("box", &[("NATS_NKEY", "SUSECRET")]).err().unwrap().to_string();
        assert!(error.contains("NATS_NKEY") && !error.contains("SECRET"));
    }

    proptest! {
        #![proptest_config(cases(256))]

        #[test]
        fn no_password_is_ever_shown(before in "\\PC{0,6}", after in "\\PC{0,6}", host in "[^@]{0,8}") {
            let url = format!("nats://ann:{before}hunter2{after}@{host}");
            let shown = address(&url, &[]).map_or_else(|e| e.to_string(), |a| a.to_string());
            prop_assert!(!shown.contains("hunter2") && !hide_secrets(&url).contains("hunter2"));
        }
    }
}
