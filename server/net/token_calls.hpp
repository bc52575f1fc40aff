#pragma once

#include "isqs/v1/tokens.pb.h"
#include "net/methods.hpp"

// The service `Tokens`.
namespace isqs {

void get_access(const CallContext& call, const v1::GetAccessRequest& request, const Reply<v1::Access>& reply);
void create_join_token(const CallContext& call, const v1::CreateJoinTokenRequest& request,
                       const Reply<v1::JoinToken>& reply);
void list_join_tokens(const CallContext& call, const v1::ListJoinTokensRequest& request,
                      const Reply<v1::ListJoinTokensResponse>& reply);
void revoke_join_token(const CallContext& call, const v1::RevokeJoinTokenRequest& request,
                       const Reply<google::protobuf::Empty>& reply);

}  // namespace isqs
