// A plan that a client made for itself, and sent with `--upload`.

#ifndef SWELLGRID_COORDINATOR_TRANSFER_UPLOADED_PLAN_H_
#define SWELLGRID_COORDINATOR_TRANSFER_UPLOADED_PLAN_H_

#include "core/base/status.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

// Checks that every index in it is in range, that it is within the limits, and that each job has its inputs.
absl::Status CheckUploadedPlan(const v1::Plan& plan,
                               const google::protobuf::RepeatedPtrField<v1::Inputs>& inputs);

// What its jobs will write, by the client's estimate.
uint64_t EstimatedResultBytes(const v1::Plan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_TRANSFER_UPLOADED_PLAN_H_
