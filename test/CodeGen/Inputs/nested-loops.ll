; From llvm-stress -seed=121.
define void @loops(ptr %0, ptr %1, ptr %2, i32 %3, i64 %4, i8 %5) {
BB:
  %A4 = alloca i8, align 1
  %A3 = alloca i1, align 1
  %A2 = alloca i64, align 8
  %A1 = alloca i1, align 1
  %A = alloca double, align 8
  %L = load <1 x i16>, ptr %A, align 2
  store i64 0, ptr %A1, align 4
  %E = extractelement <4 x i64> zeroinitializer, i32 398103
  %Shuff = shufflevector <8 x i8> zeroinitializer, <8 x i8> zeroinitializer, <8 x i32> <i32 1, i32 3, i32 5, i32 poison, i32 9, i32 poison, i32 13, i32 15>
  %I = insertelement <2 x i1> zeroinitializer, i1 true, i32 398103
  %B = fadd float 0xB95EF282C0000000, 0xBA15F3F9C0000000
  %Tr = trunc i64 70847 to i8
  %Sl = select i1 true, <1 x i16> %L, <1 x i16> %L
  %Cmp = icmp uge i64 %4, 0
  br label %CF123

CF123:
  %L5 = load double, ptr %1, align 8
  store <2 x i8> <i8 0, i8 -1>, ptr %0, align 2
  %E6 = extractelement <8 x i8> zeroinitializer, i32 0
  %Shuff7 = shufflevector <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> <i32 0, i32 2, i32 4, i32 poison>
  %I8 = insertelement <4 x i32> %Shuff7, i32 0, i32 398103
  %B9 = urem i64 479803, 479803
  %PC = bitcast ptr %A3 to ptr
  %Sl10 = select i1 %Cmp, i1 true, i1 true
  br label %CF114

CF114:
  %Cmp11 = fcmp false float 0x47C56B0940000000, %B
  br i1 %Cmp11, label %CF114, label %CF120

CF120:
  %L12 = load <4 x i16>, ptr %PC, align 8
  store double 0x3899D438F29703B6, ptr %A1, align 8
  %E13 = extractelement <8 x i8> %Shuff, i32 0
  %Shuff14 = shufflevector <4 x i32> zeroinitializer, <4 x i32> %Shuff7, <4 x i32> <i32 3, i32 poison, i32 poison, i32 poison>
  %I15 = insertelement <4 x i32> %Shuff7, i32 0, i32 398103
  %B16 = fdiv double 0x456925088767DC86, 0x861D16BC6A1BF03A
  %FC = uitofp i8 %Tr to double
  %Sl17 = select i1 true, double %FC, double 0x3899D438F29703B6
  %L18 = load <2 x double>, ptr %PC, align 16
  store i32 %3, ptr %0, align 4
  %E19 = extractelement <4 x i32> %I15, i32 398103
  %Shuff20 = shufflevector <1 x i32> zeroinitializer, <1 x i32> zeroinitializer, <1 x i32> <i32 1>
  %I21 = insertelement <4 x i16> %L12, i16 -14193, i32 398103
  %B22 = frem <2 x double> %L18, %L18
  %Tr23 = fptrunc <2 x double> %B22 to <2 x float>
  %Sl24 = select <4 x i1> <i1 true, i1 false, i1 true, i1 false>, <4 x i16> %L12, <4 x i16> %L12
  %Cmp25 = icmp sge i1 false, %Cmp
  br label %CF

CF:
  %L26 = load <2 x i16>, ptr %PC, align 4
  store i1 %Cmp, ptr %PC, align 1
  %E27 = extractelement <4 x i64> zeroinitializer, i32 %E19
  %Shuff28 = shufflevector <4 x i32> %I8, <4 x i32> zeroinitializer, <4 x i32> <i32 3, i32 5, i32 7, i32 poison>
  %I29 = insertelement <8 x i8> %Shuff, i8 %Tr, i32 %3
  %B30 = xor i16 -1, -14193
  %FC31 = uitofp i8 %E13 to double
  %Sl32 = select i1 %Cmp, ptr %PC, ptr %PC
  %Cmp33 = fcmp false double %B16, %FC31
  br i1 %Cmp33, label %CF, label %CF122

CF122:
  %L34 = load i64, ptr %Sl32, align 4
  store <8 x double> <double 0.000000e+00, double 0xFFFFFFFFFFFFFFFF, double 0.000000e+00, double 0xFFFFFFFFFFFFFFFF, double 0.000000e+00, double 0xFFFFFFFFFFFFFFFF, double 0.000000e+00, double 0xFFFFFFFFFFFFFFFF>, ptr %PC, align 64
  %E35 = extractelement <2 x float> %Tr23, i32 0
  %Shuff36 = shufflevector <8 x i8> %I29, <8 x i8> %I29, <8 x i32> <i32 8, i32 10, i32 12, i32 poison, i32 0, i32 2, i32 4, i32 6>
  %I37 = insertelement <4 x i32> zeroinitializer, i32 %E19, i32 %E19
  %B38 = shl i32 398103, 227663
  %FC39 = uitofp <4 x i32> %Shuff7 to <4 x double>
  %Sl40 = select <4 x i1> <i1 true, i1 false, i1 true, i1 false>, <4 x i16> %L12, <4 x i16> %Sl24
  %Cmp41 = icmp eq i32 %B38, %E19
  br i1 %Cmp41, label %CF, label %CF117

CF117:
  %L42 = load <8 x i8>, ptr %PC, align 8
  store float %E35, ptr %Sl32, align 4
  %E43 = extractelement <4 x i64> zeroinitializer, i32 %B38
  %Shuff44 = shufflevector <4 x i64> zeroinitializer, <4 x i64> zeroinitializer, <4 x i32> <i32 3, i32 5, i32 7, i32 poison>
  %I45 = insertelement <16 x i32> zeroinitializer, i32 227663, i32 398103
  %B46 = fdiv double 0x3899D438F29703B6, 0xDBC51E64A3C3DBE2
  %ZE = zext <4 x i32> zeroinitializer to <4 x i64>
  %Sl47 = select i1 %Cmp, ptr %2, ptr %PC
  %Cmp48 = icmp sgt <8 x i1> zeroinitializer, zeroinitializer
  %L49 = load <1 x double>, ptr %Sl32, align 8
  store double 0x895914F823572476, ptr %PC, align 8
  %E50 = extractelement <4 x i16> %Sl40, i32 0
  %Shuff51 = shufflevector <1 x i32> zeroinitializer, <1 x i32> zeroinitializer, <1 x i32> poison
  %I52 = insertelement <8 x i1> %Cmp48, i1 %Cmp, i32 0
  %B53 = sdiv i8 %Tr, %Tr
  %Sl54 = select i1 %Cmp, double 0x895914F823572476, double %B16
  %Cmp55 = fcmp uno double %B16, %L5
  br i1 %Cmp55, label %CF117, label %CF121

CF121:
  %L56 = load <4 x i8>, ptr %A2, align 4
  store float %E35, ptr %Sl47, align 4
  %E57 = extractelement <4 x i8> %L56, i32 %3
  %Shuff58 = shufflevector <4 x i16> zeroinitializer, <4 x i16> %L12, <4 x i32> <i32 7, i32 poison, i32 3, i32 5>
  %I59 = insertelement <4 x i64> zeroinitializer, i64 479803, i32 %3
  %FC60 = fptoui <2 x float> %Tr23 to <2 x i1>
  %Sl61 = select i1 %Sl10, i8 %E13, i8 %B53
  %Cmp62 = fcmp ueq <2 x float> %Tr23, %Tr23
  %L63 = load i8, ptr %Sl32, align 1
  store <8 x i64> <i64 0, i64 -1, i64 0, i64 -1, i64 0, i64 -1, i64 0, i64 -1>, ptr %PC, align 64
  %E64 = extractelement <4 x i16> %I21, i32 %3
  %Shuff65 = shufflevector <4 x i32> %Shuff7, <4 x i32> %Shuff7, <4 x i32> <i32 4, i32 6, i32 poison, i32 2>
  %I66 = insertelement <2 x double> %L18, double 0x3899D438F29703B6, i32 0
  %B67 = fsub float 0xBA15F3F9C0000000, %E35
  %ZE68 = zext i1 true to i64
  %Sl69 = select i1 true, double 0x456925088767DC86, double %FC31
  %Cmp70 = icmp ult i8 %E6, %Sl61
  br i1 %Cmp70, label %CF121, label %CF124

CF124:
  %L71 = load <2 x i1>, ptr %0, align 1
  store i1 %Cmp, ptr %PC, align 1
  %E72 = extractelement <4 x i32> %I15, i32 %3
  %Shuff73 = shufflevector <2 x i1> %FC60, <2 x i1> %L71, <2 x i32> <i32 poison, i32 3>
  %I74 = insertelement <4 x i32> zeroinitializer, i32 %E19, i32 398103
  %B75 = ashr <4 x i16> zeroinitializer, zeroinitializer
  %BC = bitcast double %Sl69 to i64
  %Sl76 = select i1 %Cmp70, ptr %1, ptr %0
  %Cmp77 = icmp ule i8 %L63, %5
  br i1 %Cmp77, label %CF, label %CF116

CF116:
  %L78 = load <16 x i8>, ptr %A4, align 16
  store float 0xB95EF282C0000000, ptr %Sl32, align 4
  %E79 = extractelement <4 x i16> zeroinitializer, i32 %3
  %Shuff80 = shufflevector <4 x i32> %Shuff65, <4 x i32> %Shuff14, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %I81 = insertelement <1 x i32> %Shuff51, i32 %3, i32 %E72
  %B82 = fdiv double %FC, %B16
  %Sl83 = select i1 %Cmp55, ptr %A2, ptr %Sl32
  %Cmp84 = icmp ult <2 x i1> %Cmp62, %FC60
  %L85 = load <1 x i64>, ptr %PC, align 8
  store float %B67, ptr %PC, align 4
  %E86 = extractelement <4 x i32> %Shuff7, i32 398103
  %Shuff87 = shufflevector <4 x i32> %Shuff80, <4 x i32> %I74, <4 x i32> <i32 5, i32 7, i32 1, i32 3>
  %I88 = insertelement <4 x i16> zeroinitializer, i16 %B30, i32 %B38
  %B89 = mul i64 %E43, %E27
  %FC90 = uitofp i1 %Cmp55 to double
  %Sl91 = select <2 x i1> %FC60, <2 x double> %L18, <2 x double> %L18
  %Cmp92 = icmp slt i8 %Sl61, %5
  br i1 %Cmp92, label %CF, label %CF115

CF115:
  %L93 = load <4 x double>, ptr %Sl76, align 32
  store i64 %ZE68, ptr %Sl76, align 4
  %E94 = extractelement <4 x i32> %Shuff65, i32 %E19
  %Shuff95 = shufflevector <2 x i1> zeroinitializer, <2 x i1> %I, <2 x i32> <i32 poison, i32 1>
  %I96 = insertelement <4 x i16> zeroinitializer, i16 -14193, i32 398103
  %Sl97 = select i1 %Cmp70, <4 x i32> zeroinitializer, <4 x i32> %Shuff65
  %L98 = load <1 x i16>, ptr %Sl32, align 2
  store i32 %E19, ptr %Sl76, align 4
  %E99 = extractelement <8 x i1> zeroinitializer, i32 %E72
  br i1 %E99, label %CF115, label %CF125

CF125:
  %Shuff100 = shufflevector <2 x i1> %L71, <2 x i1> %Cmp84, <2 x i32> <i32 poison, i32 3>
  %I101 = insertelement <1 x i16> %L98, i16 19427, i32 %E72
  %B102 = frem double 0x3899D438F29703B6, %FC31
  %FC103 = fptoui float 0x47C56B0940000000 to i8
  %Sl104 = select <2 x i1> %Shuff95, <2 x float> %Tr23, <2 x float> %Tr23
  %Cmp105 = icmp eq i32 0, %E19
  br i1 %Cmp105, label %CF125, label %CF126

CF126:
  %L106 = load <4 x i1>, ptr %Sl76, align 1
  store i64 %ZE68, ptr %PC, align 4
  %E107 = extractelement <2 x i1> %Shuff73, i32 %E86
  br i1 %E107, label %CF115, label %CF118

CF118:
  %Shuff108 = shufflevector <1 x double> %L49, <1 x double> %L49, <1 x i32> <i32 1>
  %I109 = insertelement <4 x i16> zeroinitializer, i16 %B30, i32 %E72
  %B110 = fdiv double 0x3899D438F29703B6, %B102
  %PC111 = bitcast ptr %A1 to ptr
  %Sl112 = select <1 x i1> splat (i1 true), <1 x i16> %Sl, <1 x i16> %L
  %Cmp113 = icmp ult i1 %E99, %Cmp77
  br i1 %Cmp113, label %CF118, label %CF119

CF119:
  store i32 %B38, ptr %Sl32, align 4
  store i1 %Cmp55, ptr %Sl76, align 1
  store i16 %E50, ptr %PC, align 2
  store float 0x47C56B0940000000, ptr %A2, align 4
  store double %B16, ptr %PC, align 8
  ret void
}
