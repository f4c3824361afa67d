import { exportEarly } from "./open-stack";

exportEarly();
