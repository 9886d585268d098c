//! People and their roles. Passwords and new tokens are left to the pages, so that a token cannot outlive itself.

use std::collections::BTreeMap;

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::{Extension, Json};
use proviso_records::{Account, ApiToken, Caller, Member, Role};
use proviso_service::Service;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Paging, Routes};
use crate::http::{Problem, Result, origin};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_account))
        .routes(routes!(list_tokens))
        .routes(routes!(revoke_token))
        .routes(routes!(list_people))
        .routes(routes!(invite))
        .routes(routes!(set_admin, remove_account))
        .routes(routes!(list_members))
        .routes(routes!(set_roles))
}

#[derive(Serialize, ToSchema)]
pub struct Identity {
    /// Null for the server's own token.
    account: Option<Account>,
    /// By project.
    roles: BTreeMap<String, Vec<Role>>,
}

#[derive(Deserialize, ToSchema)]
pub struct Invitee {
    email: String,
}

#[derive(Serialize, ToSchema)]
pub struct Invitation {
    /// It works once, within a week.
    link: String,
}

#[derive(Deserialize, ToSchema)]
pub struct Rank {
    is_admin: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct Roles {
    /// With none, the account leaves the project.
    roles: Vec<Role>,
}

/// Get who you are
#[utoipa::path(get, path = "/account", responses((status = OK, body = Identity)))]
pub async fn get_account(Extension(caller): Extension<Caller>) -> Result<Json<Identity>> {
    Ok(Json(match caller {
        Caller::Operator => Identity { account: None, roles: BTreeMap::new() },
        Caller::Person { account, roles } => Identity { account: Some(account), roles },
    }))
}

/// List your API tokens
#[utoipa::path(get, path = "/account/tokens", responses((status = OK, body = Vec<ApiToken>)))]
pub async fn list_tokens(
    paging: Paging,
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    Ok(paging.of(service.api_tokens(own(&caller)?).await?))
}

/// Revoke one of your API tokens
#[utoipa::path(delete, path = "/account/tokens/{token}", responses((status = NO_CONTENT)))]
pub async fn revoke_token(
    State(service): State<Service>,
    Path(token): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<StatusCode> {
    service.revoke_token(own(&caller)?, &token).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List every account
#[utoipa::path(get, path = "/people", responses((status = OK, body = Vec<Account>)))]
pub async fn list_people(paging: Paging, State(service): State<Service>) -> Result<Response> {
    Ok(paging.of(service.accounts().await?))
}

/// Invite someone, or let them set a new password
#[utoipa::path(post, path = "/invitations", responses((status = CREATED, body = Invitation)))]
pub async fn invite(
    State(service): State<Service>,
    headers: HeaderMap,
    Json(Invitee { email }): Json<Invitee>,
) -> Result<(StatusCode, Json<Invitation>)> {
    let link = format!("{}/invitations/{}", origin(&headers), service.invite(&email).await?);
    Ok((StatusCode::CREATED, Json(Invitation { link })))
}

/// Make an account an admin, or no longer one
#[utoipa::path(put, path = "/people/{account}", responses((status = NO_CONTENT)))]
pub async fn set_admin(
    State(service): State<Service>,
    Path(account): Path<String>,
    Extension(caller): Extension<Caller>,
    Json(Rank { is_admin }): Json<Rank>,
) -> Result<StatusCode> {
    service.set_admin(&caller, &account, is_admin).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove an account
#[utoipa::path(delete, path = "/people/{account}", responses((status = NO_CONTENT)))]
pub async fn remove_account(
    State(service): State<Service>,
    Path(account): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<StatusCode> {
    service.remove_account(&caller, &account).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a project's members
#[utoipa::path(get, path = "/projects/{project}/members", responses((status = OK, body = Vec<Member>)))]
pub async fn list_members(
    paging: Paging,
    State(service): State<Service>,
    Path(project): Path<String>,
) -> Result<Response> {
    Ok(paging.of(service.members(&project).await?))
}

/// Set someone's roles
#[utoipa::path(put, path = "/projects/{project}/members/{email}", responses((status = NO_CONTENT)))]
pub async fn set_roles(
    State(service): State<Service>,
    Path((project, email)): Path<(String, String)>,
    Extension(caller): Extension<Caller>,
    Json(Roles { roles }): Json<Roles>,
) -> Result<StatusCode> {
    service.set_roles(&caller, &project, &email, &roles).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn own(caller: &Caller) -> Result<&Account> {
    caller.account().ok_or_else(|| Problem::no_such("account"))
}
