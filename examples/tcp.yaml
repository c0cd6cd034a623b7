name: TCP connection
description: The states of one TCP endpoint, after the diagram in RFC 793. "-" sends nothing.
kind: mealy
start: CLOSED
transitions:
  CLOSED:       {listen: [LISTEN, "-"], connect: [SYN-SENT, SYN]}
  LISTEN:       {SYN: [SYN-RECEIVED, SYN+ACK], send: [SYN-SENT, SYN], close: [CLOSED, "-"]}
  SYN-SENT:     {SYN: [SYN-RECEIVED, ACK], SYN+ACK: [ESTABLISHED, ACK], close: [CLOSED, "-"]}
  SYN-RECEIVED: {ACK: [ESTABLISHED, "-"], close: [FIN-WAIT-1, FIN]}
  ESTABLISHED:  {close: [FIN-WAIT-1, FIN], FIN: [CLOSE-WAIT, ACK]}
  FIN-WAIT-1:   {ACK: [FIN-WAIT-2, "-"], FIN: [CLOSING, ACK]}
  FIN-WAIT-2:   {FIN: [TIME-WAIT, ACK]}
  CLOSING:      {ACK: [TIME-WAIT, "-"]}
  TIME-WAIT:    {timeout: [CLOSED, "-"]}
  CLOSE-WAIT:   {close: [LAST-ACK, FIN]}
  LAST-ACK:     {ACK: [CLOSED, "-"]}
