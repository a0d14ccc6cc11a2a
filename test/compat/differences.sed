# SPDX-License-Identifier: GPL-2.0-only
# Every way in which our output may differ from that of Debian 13's rdma, which is
# iproute2 6.15. compat/compare runs this over the whole of both (sed -Ez) and
# the results must be equal. The faults have tests of their own.

# The incumbent's names for polling contexts are all wrong.
s/(poll-ctx |"poll-ctx": ?")[A-Z_]+/\1NAME/g

# A port in training is not ARMED.
s/(physical_state |"physical_state": ?")(ARMED|[A-Z_]*TRAINING)/\1TRAINING/g

# Newer capabilities have names.
s/FLUSH_GLOBAL|FLUSH_PERSISTENT|ATOMIC_WRITE|CC_DMA_BOUNCE|LINK_SPEED_NDR/UNKNOWN/g

# The incumbent cuts a driver's numbers in JSON to 32 signed bits.
s/("drv_va":)-?[0-9]+/\10/g

# Later than 6.15: the device's maxima in the summary.
s/( (pd|cq|qp|mr|srq|comp_cntr) [0-9]+)\/[0-9]+/\1/g
s/,[\n ]*"(pd|cq|qp|mr|srq|comp_cntr)-max": ?[0-9]+//g
