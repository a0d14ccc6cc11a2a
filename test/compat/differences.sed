# SPDX-License-Identifier: GPL-2.0-only
# Every way in which our output may differ from that of Debian's rdma, which is
# iproute2 6.1. compat/compare runs this over the whole of both (sed -Ez) and
# the results must be equal. The faults have tests of their own.

# Since 6.5: the device's protocol.
s/ protocol [a-z]+ / /g
s/,[\n ]*"protocol": ?"[a-z]+"//g

# Since 6.7: a newline after each JSON record.
s/\}\n *([],])/}\1/g
s/\} \]/}]/g

# Since 6.7 and 6.13: two more system settings.
s/ (privileged-qkey|monitor) (on|off)//g

# The incumbent's names for polling contexts are all wrong.
s/(poll-ctx |"poll-ctx": ?")[A-Z_]+/\1NAME/g

# A port in training is not ARMED.
s/(physical_state |"physical_state": ?")(ARMED|[A-Z_]*TRAINING)/\1TRAINING/g

# Newer capabilities have names.
s/FLUSH_GLOBAL|FLUSH_PERSISTENT|ATOMIC_WRITE|LINK_SPEED_NDR/UNKNOWN/g

# The incumbent cuts a driver's numbers in JSON to 32 signed bits.
s/("drv_(doorbells|address|mask)":)-?[0-9]+/\10/g

# The incumbent garbles the comm of an SRQ.
s/( srqn [^\n]* pid [0-9]+ comm )[^ \n]*/\1NAME/g
s/("srqn":[^}]*"comm": ?")[^"]*/\1NAME/g
