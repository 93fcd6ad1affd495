--- !Analysis
Pass: loop-vectorize
Name: UnsafeDep
DebugLoc: { File: a.c, Line: 6, Column: 7 }
Function: f
Args:
  - String: 'unsafe dependent'
...
--- !Missed
Pass: loop-vectorize
Name: MissedDetails
DebugLoc: { File: a.c, Line: 4, Column: 3 }
Function: f
Args:
  - String: loop not vectorized
...
--- !Passed
Pass: loop-vectorize
Name: Vectorized
DebugLoc: { File: a.c, Line: 9, Column: 3 }
Function: f
Args:
  - VectorizationFactor: vscale x 2
  - InterleaveCount: '4'
...
--- !Analysis
Pass: asm-printer
Name: InstructionMix
Function: f
Args:
  - BasicBlock: vector.memcheck7
...
--- !Passed
Pass: loop-unroll
Name: PartialUnrolled
DebugLoc: { File: a.c, Line: 9, Column: 3 }
Function: f
Args:
  - UnrollCount: '2'
...
