// The special functions that libm lacks. Outside their domains they give what TensorFlow gives.
#pragma once

namespace tfn {

double Erfinv(double x);
double Ndtri(double p);
double Lgamma(double x);
double Digamma(double x);
double Zeta(double s, double q);
double Polygamma(double n, double x);
// I(x) exp(-|x|), of order 0 or 1.
double ScaledBesselI(int order, double x);
// Both are regularised.
double IncompleteGamma(double a, double x, bool upper);
double IncompleteBeta(double a, double b, double x);

// The derivative of the lower function by `a`.
double IncompleteGammaSlope(double a, double x);

}  // namespace tfn
