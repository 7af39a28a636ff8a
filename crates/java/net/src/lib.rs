//! `java.net`: addresses as text. Nothing here opens a connection.

pub mod encoding;
pub mod uri;

clj_runtime::classes! {
    URI = "java.net.URI";
    URL = "java.net.URL";
    URL_ENCODER = "java.net.URLEncoder";
    URL_DECODER = "java.net.URLDecoder";
    URI_SYNTAX_EXCEPTION = "java.net.URISyntaxException";
    MALFORMED_URL_EXCEPTION = "java.net.MalformedURLException";
}
