//! Telling the page's own requests from those that another site makes a browser send.

use std::net::IpAddr;
use std::str::FromStr;

use cairn_core::{Error, Result, excerpt, require};
use hyper::Uri;
use hyper::header::{HOST, HeaderMap, ORIGIN};

/// A host's name or address, in lower case. It is read with or without a scheme and a port.
#[derive(Clone, Debug, PartialEq)]
pub struct HostName(String);

impl FromStr for HostName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let uri: Uri = text.parse().unwrap_or_default();
        match uri.host() {
            Some(host) if !text.contains(['@', '*', ',']) => Ok(Self(host.to_ascii_lowercase())),
            _ => Err(Error::input(format!("`{}` is not the name of one host", excerpt(text)))),
        }
    }
}

pub struct Guard {
    /// The address that the server listens on.
    pub address: IpAddr,
    pub allowed: Vec<HostName>,
}

impl Guard {
    /// Another site can point a name of its own at this machine, so names must be allowed.
    pub fn check(&self, headers: &HeaderMap) -> Result<()> {
        let authority = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        let host: HostName = authority.parse()?;
        if !self.is_here(&host) {
            self.check_allowed(&host)?;
        }
        for origin in headers.get_all(ORIGIN) {
            let origin = origin.to_str().unwrap_or_default();
            let Some((_, site)) = origin.split_once("://") else {
                return Err(Error::input("the request comes from another site"));
            };
            // A proxy may have put its own target in `Host`.
            if site != authority {
                self.check_allowed(&site.parse()?)?;
            }
        }
        Ok(())
    }

    fn is_here(&self, HostName(name): &HostName) -> bool {
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || ip == self.address || self.address.is_unspecified(),
            Err(_) => name == "localhost",
        }
    }

    fn check_allowed(&self, host: &HostName) -> Result<()> {
        let name = &host.0;
        require!(
            self.allowed.contains(host),
            "the request is for the site {name}, which this server does not know; \
             if that name is yours, start `cairn serve` with `--allow-host {name}`"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(allowed: &[&str], host: &str, origin: Option<&str>) -> Result<()> {
        let mut headers = HeaderMap::new();
        headers.insert(HOST, host.parse().unwrap());
        if let Some(origin) = origin {
            headers.insert(ORIGIN, origin.parse().unwrap());
        }
        let allowed = allowed.iter().map(|name| name.parse().unwrap()).collect();
        Guard { address: IpAddr::from([0, 0, 0, 0]), allowed }.check(&headers)
    }

    #[test]
    fn addresses_and_localhost_need_no_option() {
        for host in ["localhost:8464", "127.0.0.1:8464", "[::1]:8464", "192.0.2.7:8464"] {
            check(&[], host, None).unwrap();
            check(&[], host, Some(&format!("http://{host}"))).unwrap();
            check(&[], host, Some(&format!("https://{host}"))).unwrap();
        }
    }

    #[test]
    fn a_refusal_gives_the_option_that_allows_the_name() {
        for (host, origin) in [
            ("Lab.example:8464", None),
            ("lab.example", Some("https://lab.example")),
            ("lab.example", Some("https://lab.example:8443")),
            ("127.0.0.1:8464", Some("https://lab.example")),
        ] {
            let refusal = check(&[], host, origin).unwrap_err().to_string();
            assert!(refusal.contains("`--allow-host lab.example`"), "{refusal}");
            for spelling in ["lab.example", "LAB.example:8464", "https://lab.example/"] {
                check(&[spelling], host, origin).unwrap();
            }
        }
    }

    #[test]
    fn allowing_one_name_lets_no_other_in() {
        for (host, origin) in [
            ("other.example", None),
            ("other.example@localhost", None),
            ("lab.example", Some("https://other.example")),
            ("localhost:8464", Some("http://localhost:3000")),
            ("localhost:8464", Some("null")),
        ] {
            assert!(check(&["lab.example"], host, origin).is_err(), "{host} {origin:?}");
        }
        assert!("*".parse::<HostName>().is_err() && "".parse::<HostName>().is_err());
    }
}
