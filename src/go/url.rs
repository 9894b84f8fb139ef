//! URLs as Go's `url.Parse` splits them. Unlike a browser, it normalises nothing.

/// The parts of `scheme://user@host/path?query#fragment`, as written. A part that is absent is empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Url<'a> {
    pub(crate) scheme: &'a str,
    /// What follows the scheme when that is no path, as in `urn:a:b`.
    pub(crate) opaque: &'a str,
    pub(crate) user: Option<&'a str>,
    /// With any brackets and port.
    pub(crate) host: &'a str,
    pub(crate) path: &'a str,
    pub(crate) query: Option<&'a str>,
    pub(crate) fragment: &'a str,
}

impl<'a> Url<'a> {
    /// The error is Go's text.
    pub(crate) fn parse(text: &'a str) -> Result<Self, String> {
        let (rest, fragment) = text.split_once('#').unwrap_or((text, ""));
        Self::split(rest, fragment).map_err(|cause| format!("parse {text:?}: {cause}"))
    }

    /// Checks what `url.ParseRequestURI` checks: an absolute URL or an absolute path, in which `#` is not special.
    pub(crate) fn check_request(text: &'a str) -> Result<(), String> {
        let has_scheme = text.split_once(':').is_some_and(|(scheme, _)| scheme.is_empty() || is_scheme(scheme));
        let outcome = if text.is_empty() {
            Err("empty url".into())
        } else if has_scheme || text == "*" || text.contains(|letter: char| letter.is_ascii_control()) {
            Self::split(text, "").map(drop)
        } else if text.starts_with('/') {
            unescape(text.split_once('?').map_or(text, |(path, _)| path)).map(drop)
        } else {
            Err("invalid URI for request".into())
        };
        outcome.map_err(|cause| format!("parse {text:?}: {cause}"))
    }

    fn split(text: &'a str, fragment: &'a str) -> Result<Self, String> {
        if text.contains(|letter: char| letter.is_ascii_control()) {
            return Err("net/url: invalid control character in URL".into());
        }
        let (text, query) = text.split_once('?').map_or((text, None), |(text, query)| (text, Some(query)));
        let mut url = Self { path: text, query, fragment, ..Self::default() };
        match text.split_once(':') {
            Some(("", _)) => return Err("missing protocol scheme".into()),
            Some((scheme, rest)) if is_scheme(scheme) && rest.starts_with('/') => {
                (url.scheme, url.path) = (scheme, rest)
            }
            Some((scheme, rest)) if is_scheme(scheme) => (url.scheme, url.opaque, url.path) = (scheme, rest, ""),
            Some((first, _)) if !first.contains('/') => {
                return Err("first path segment in URL cannot contain colon".into());
            }
            _ => {}
        }
        if let Some(rest) = url.path.strip_prefix("//").filter(|rest| !url.scheme.is_empty() || !rest.starts_with('/'))
        {
            (url.host, url.path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            if let Some((user, host)) = url.host.rsplit_once('@') {
                (url.user, url.host) = (Some(user), host);
            }
            url.check_authority()?;
        }
        [url.user.unwrap_or_default(), url.path, fragment].into_iter().try_for_each(|part| unescape(part).map(drop))?;
        Ok(url)
    }

    fn check_authority(&self) -> Result<(), String> {
        let port = match self.host.strip_prefix('[') {
            Some(rest) => rest.rsplit_once(']').ok_or("missing ']' in host")?.1,
            None => self.host.rfind(':').and_then(|colon| self.host.get(colon..)).unwrap_or_default(),
        };
        if !port.is_empty()
            && !port.strip_prefix(':').is_some_and(|port| port.bytes().all(|byte| byte.is_ascii_digit()))
        {
            return Err(format!("invalid port {port:?} after host"));
        }
        if let Some(letter) = self.host.matches([' ', '#', '\\', '^', '`', '{', '|', '}']).next() {
            return Err(format!("invalid character {letter:?} in host name"));
        }
        unescape(self.host)?;
        // A host may escape only what is not ASCII, and the `%` before a zone.
        let escapes_ascii = |code: &&str| code.starts_with(|digit| digit < '8') && !code.starts_with("25");
        if let Some(code) = self.host.split('%').skip(1).find(escapes_ascii) {
            return Err(format!("invalid URL escape \"%{code:.2}\""));
        }
        let address = self.hostname().split("%25").next().unwrap_or_default();
        if self.host.starts_with('[') && address.parse::<std::net::Ipv6Addr>().is_err() {
            return Err("invalid IP-literal".into());
        }
        let fits_user = |letter: char| letter.is_ascii_alphanumeric() || "-._:~!$&'()*+,;=%@".contains(letter);
        if self.user.unwrap_or_default().chars().all(fits_user) {
            Ok(())
        } else {
            Err("net/url: invalid userinfo".into())
        }
    }

    /// The host without brackets or port.
    pub(crate) fn hostname(&self) -> &'a str {
        match self.host.strip_prefix('[') {
            Some(rest) => rest.rsplit_once(']').map_or(rest, |(name, _)| name),
            None => self.host.rsplit_once(':').map_or(self.host, |(name, _)| name),
        }
    }

    pub(crate) fn port(&self) -> &'a str {
        self.host.rsplit_once(':').map(|(_, port)| port).filter(|port| !port.ends_with(']')).unwrap_or_default()
    }

    /// The path as written if that is validly escaped, and otherwise escaped afresh.
    pub(crate) fn escaped_path(&self) -> String {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
        if self.path.bytes().all(|byte| is_plain(byte) || b"!'()*[]%".contains(&byte)) {
            return self.path.into();
        }
        let escape = |byte: u8| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
        unescape(self.path).unwrap_or_default().bytes().map(escape).collect()
    }

    /// The decoded keys and values of the query. Go drops a pair that has a `;` or a bad escape.
    pub(crate) fn query_pairs(&self) -> impl Iterator<Item = (String, String)> {
        let decode = |text: &str| unescape(&text.replace('+', " ")).ok();
        let pairs = self.query.unwrap_or_default().split('&').filter(|pair| !pair.is_empty() && !pair.contains(';'));
        pairs.filter_map(move |pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            decode(key).zip(decode(value))
        })
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
}

/// Decodes each `%xx`.
pub(crate) fn unescape(text: &str) -> Result<String, String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escape = piece.split_at_checked(2).filter(|(code, _)| !code.starts_with('+'));
        let (byte, rest) = escape
            .and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest)))
            .ok_or_else(|| format!("invalid URL escape \"%{piece:.2}\""))?;
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_hostname() {
        for (text, wanted) in [
            ("https://a:b@c@web.example:443/x@y?z@w#v", "web.example"),
            ("http://[::1]:80", "::1"),
            ("//web.example", "web.example"),
            ("web.example:80", ""),
            ("web.example/a:b", ""),
        ] {
            assert_eq!(Url::parse(text).unwrap().hostname(), wanted, "{text}");
        }
        for text in [":a", "10.0.0.1:80", "http://a:b", "http://a b", "http://[::1", "http://a/%zz", "http://a\\@b"] {
            assert!(Url::parse(text).is_err(), "{text}");
        }
    }
}
