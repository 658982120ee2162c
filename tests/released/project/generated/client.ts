import { shout } from "acme/core";
