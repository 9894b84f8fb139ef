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
        Self::split(text).map_err(|cause| format!("parse {text:?}: {cause}"))
    }

    fn split(text: &'a str) -> Result<Self, String> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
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
        if let Some(letter) = self.host.matches([' ', '\\', '^', '`', '{', '|', '}']).next() {
            return Err(format!("invalid character {letter:?} in host name"));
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
