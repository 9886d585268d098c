//! Signing in through an OpenID Connect provider, by the code flow with PKCE. Its calls block.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, IssuerUrl, Nonce, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};

pub const CALLBACK: &str = "/sign-in/openid/callback";
const TIMEOUT: Duration = Duration::from_secs(20);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

#[derive(Clone)]
pub struct Provider {
    issuer: IssuerUrl,
    id: ClientId,
    secret: Option<ClientSecret>,
}

pub struct Identity {
    pub subject: String,
    /// Only one that the provider has verified.
    pub email: Option<String>,
    pub name: Option<String>,
}

impl Provider {
    pub fn from_environment() -> Result<Option<Self>> {
        let variable = |name| env::var(format!("PROVISO_OIDC_{name}")).ok().filter(|value| !value.is_empty());
        let Some(issuer) = variable("ISSUER") else { return Ok(None) };
        Ok(Some(Self {
            issuer: IssuerUrl::new(issuer).context("PROVISO_OIDC_ISSUER is not a URL")?,
            id: ClientId::new(variable("CLIENT_ID").context("PROVISO_OIDC_ISSUER needs PROVISO_OIDC_CLIENT_ID")?),
            secret: variable("CLIENT_SECRET").map(ClientSecret::new),
        }))
    }

    /// Where to send the browser, and what it must keep until it comes back.
    pub fn begin(&self, origin: &str) -> Result<(String, String)> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = (self.client(origin)?)
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url.into(), format!("{}.{}.{}", state.secret(), nonce.secret(), verifier.secret())))
    }

    pub fn finish(&self, origin: &str, kept: &str, state: &str, code: &str) -> Result<Identity> {
        let [own, nonce, verifier] = <[&str; 3]>::try_from(Vec::from_iter(kept.split('.'))).unwrap_or_default();
        ensure!(!own.is_empty() && own == state, "this sign-in began in another browser, or too long ago");
        let client = self.client(origin)?;
        let exchange = client.exchange_code(AuthorizationCode::new(code.into()))?;
        let tokens = exchange.set_pkce_verifier(PkceCodeVerifier::new(verifier.into())).request(&send)?;
        let token = tokens.id_token().ok_or_else(|| anyhow!("the provider sent no ID token"))?;
        let claims = token.claims(&client.id_token_verifier(), &Nonce::new(nonce.into()))?;
        Ok(Identity {
            subject: format!("{} {}", self.issuer.as_str(), claims.subject().as_str()),
            email: claims.email().filter(|_| claims.email_verified() == Some(true)).map(|email| email.to_string()),
            name: claims.name().and_then(|name| name.get(None)).map(|name| name.to_string()),
        })
    }

    /// Discovered each time, since a provider changes its keys.
    fn client(&self, origin: &str) -> Result<Client> {
        let metadata = CoreProviderMetadata::discover(&self.issuer, &send)?;
        let client = CoreClient::from_provider_metadata(metadata, self.id.clone(), self.secret.clone());
        Ok(client.set_redirect_uri(RedirectUrl::new(format!("{origin}{CALLBACK}"))?))
    }
}

fn send(request: HttpRequest) -> Result<HttpResponse, ureq::Error> {
    let config = proviso_net::confiding_client(TIMEOUT);
    let (parts, mut body) = ureq::Agent::from(config.build()).run(request)?.into_parts();
    Ok(HttpResponse::from_parts(parts, body.read_to_vec()?))
}
